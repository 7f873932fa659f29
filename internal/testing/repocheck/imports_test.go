package repocheck_test

import (
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/awsteady/awsteady"

// sdkOf gives each service package's one SDK client.
var sdkOf = map[string]string{
	"ssoadmin":              "ssoadmin",
	"ssoadmin/directory":    "identitystore",
	"organization":          "organizations",
	"stackset":              "cloudformation",
	"stackset/cloudcontrol": "cloudcontrol",
	"cognito":               "cognitoidentityprovider",
}

// linked returns a function that lists all that a package imports, directly or through the library's own.
func linked(t *testing.T) func(pkg string) []string {
	t.Helper()
	direct := map[string][]string{}
	for name, source := range files(t, ".go") {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly)
		require.NoError(t, err)
		pkg := path.Join(module, path.Dir(name))
		for _, spec := range file.Imports {
			direct[pkg] = append(direct[pkg], strings.Trim(spec.Path.Value, `"`))
		}
	}
	return func(pkg string) []string {
		all := slices.Clone(direct[path.Join(module, pkg)])
		require.NotEmpty(t, all, pkg)
		for i := 0; i < len(all); i++ {
			for _, next := range direct[all[i]] {
				if !slices.Contains(all, next) {
					all = append(all, next)
				}
			}
		}
		return all
	}
}

func TestAServiceLinksOnlyItsOwnSDKClient(t *testing.T) {
	importsOf := linked(t)
	for service, own := range sdkOf {
		imports := importsOf(service)
		assert.NotContains(t, imports, module+"/awstest")
		for other, sdk := range sdkOf {
			assert.NotContains(t, imports, module+"/"+other, service)
			assert.Equal(t, sdk == own, slices.Contains(imports, "github.com/aws/aws-sdk-go-v2/service/"+sdk), "%s and %s", service, sdk)
		}
	}
}

func TestFakesShareNoLogicWithWhatTheyTest(t *testing.T) {
	importsOf := linked(t)
	allowed := []string{"awstest", "internal/testing/orgfake", "internal/testing/wire", "stackset/internal/stackfacts", "internal/sleep", "internal/textfile"}
	for _, fake := range []string{"ssoadmin/ssoadmintest", "stackset/stacksettest", "cognito/cognitotest"} {
		for _, imported := range importsOf(fake) {
			if strings.HasPrefix(imported, module) {
				assert.Contains(t, allowed, strings.TrimPrefix(imported, module+"/"), fake)
			}
		}
	}
}

func TestRetryAndWaiterStandAlone(t *testing.T) {
	allowed := []string{"retry", "internal/oneline", "internal/sleep"}
	for _, imported := range linked(t)("waiter") {
		if strings.HasPrefix(imported, module) {
			assert.Contains(t, allowed, strings.TrimPrefix(imported, module+"/"))
		}
	}
}

func TestNoExampleImportsAnInternalPackage(t *testing.T) {
	for name, source := range files(t, ".go") {
		if strings.HasPrefix(name, "examples/") {
			assert.NotRegexp(t, `"`+module+`/([^"]+/)?internal/`, source, name)
		}
	}
}
