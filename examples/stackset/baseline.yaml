# A whole stack set: its definition, a canary, and where its instances are.
stackSet: baseline
organization: true # Read AWS Organizations, so that the plan lists each account.

definition:
  permissionModel: SERVICE_MANAGED
  templateFile: baseline.template.yaml
  description: The audit log of every account
  parameters:
    RetentionDays: 90
  tags:
    team: platform
  pruneTags: true
  autoDeployment:
    enabled: true
    retainStacksOnAccountRemoval: false

# A change of the definition goes to these instances first. If it fails there, it goes no further.
canary:
  targets: [ou-1abc-sandbox1]
  regions: [us-east-1]

groups:
  - targets: [ou-1abc-abcdefg1]
    regions: [us-east-1, eu-west-1]
    replaceOverrides: true
  - targets: [ou-1abc-sandbox1]
    regions: [us-east-1]
    overrides:
      RetentionDays: 7
    replaceOverrides: true

prune: true
retainStacks: false
