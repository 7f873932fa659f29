package cognito

import (
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/cognito/internal/fielddiff"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/oneline"
)

var serverSchema = &fielddiff.Schema[serverInput]{
	Defaults: serverInput{Scopes: []types.ResourceServerScopeType{}},
	Ignored:  []string{"UserPoolId", "Identifier"},
}

func diffServer(_ *types.ResourceServerType, before, after *serverInput) differences {
	return serverSchema.Compare(before, after)
}

// nameNewServer gives a new server the name that AWS requires, if the edit has not.
func nameNewServer(p *serverPlan) error {
	if p.action != creates || p.want.Name != nil {
		return nil
	}
	if !namePattern.MatchString(p.id) {
		return ident.Refuse("Name",
			"is required, since the Identifier has characters that a name may not; set it in Edit")
	}
	p.want.Name = p.want.Identifier
	return nil
}

func refuseManaged(p *serverPlan) error {
	if p.state.ManagedBy != "" {
		return ident.Invalid("Identifier", *p.live.Identifier,
			"is a resource server that Cognito manages (ManagedBy is set)")
	}
	return nil
}

var (
	identifierPattern = regexp.MustCompile(`^[\x21\x23-\x5B\x5D-\x7E]+$`)
	scopeNamePattern  = regexp.MustCompile(`^[\x21\x23-\x2E\x30-\x5B\x5D-\x7E]{1,256}$`)
)

func checkServer(p *serverPlan) error {
	if err := refuseManaged(p); err != nil {
		return err
	}
	for _, d := range p.changed {
		name, ok := strings.CutSuffix(strings.TrimPrefix(d.Path, "Scopes["), "]")
		switch {
		case !ok:
		case d.Action == awsteady.Remove:
			p.warn("app clients that allow the removed scope %s go on listing it, inactive", oneline.Quote(name))
		case name != "" && !scopeNamePattern.MatchString(name):
			return ident.Invalid("Scopes", name,
				"a ScopeName is up to 256 ASCII characters, with no space, quote or slash")
		}
	}
	incomplete := func(scope types.ResourceServerScopeType) bool {
		return valueOf(scope.ScopeName) == "" || valueOf(scope.ScopeDescription) == ""
	}
	return p.enforce(append(nameRules(p, "Name", p.want.Name, maxName),
		rule{
			!identifierPattern.MatchString(*p.want.Identifier),
			"Identifier", "must be ASCII, with no space, quote or backslash",
		},
		rule{
			slices.ContainsFunc(p.want.Scopes, incomplete),
			"Scopes", "each scope needs a ScopeName and a ScopeDescription",
		},
		rule{outgrows(p.live.Scopes, p.want.Scopes, maxServerScopes), "Scopes", "holds at most 100 scopes"},
	))
}
