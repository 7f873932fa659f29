version: "2"

run:
  build-tags: [live, moto]

linters:
  default: standard
  enable:
    - bodyclose
    - containedctx
    - copyloopvar
    - durationcheck
    - errname
    - errorlint
    - gocognit
    - gocritic
    - gosec
    - intrange
    - nilerr
    - nolintlint
    - revive
    - testifylint
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    gocognit:
      min-complexity: 25
    nolintlint:
      require-explanation: true
      require-specific: true
    testifylint:
      disable: [require-error] # A test may check several things about one error.
  exclusions:
    rules:
      - path: _test\.go
        linters: [gosec] # Tests plant dummy secrets and use seeded randomness.

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/awsteady/awsteady]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
