package cognito

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/cognito/internal/fielddiff"
	"github.com/awsteady/awsteady/internal/ident"
)

var providerSchema = &fielddiff.Schema[providerInput]{
	Defaults: providerInput{
		AcrMapping: map[string]string{}, AttributeMapping: map[string]string{}, IdpIdentifiers: []string{},
	},
	Ignored: []string{"UserPoolId", "ProviderName"},
}

func detailPath(key string) string { return "ProviderDetails[" + key + "]" }

func diffProvider(state *types.IdentityProviderType, before, after *providerInput) differences {
	keys := keysByType[state.ProviderType]
	before, after = keys.meaning(before), keys.meaning(after)
	if before.ProviderDetails[privateKey] == "" || after.ProviderDetails[privateKey] == "" {
		delete(before.ProviderDetails, privateKey)
		delete(after.ProviderDetails, privateKey)
	}
	found := providerSchema.Compare(before, after)
	for i, d := range found {
		key, ok := strings.CutPrefix(d.Path, "ProviderDetails[")
		if ok && !slices.Contains(publicKeys, strings.TrimSuffix(key, "]")) {
			found[i] = hidden(d.Path, d.Action)
		}
	}
	return found
}

// meaning returns in without what AWS derives or implies.
func (keys providerKeys) meaning(in *providerInput) *providerInput {
	in = copyOf(in)
	in.ProviderDetails = keys.acceptable(in.ProviderDetails)
	maps.DeleteFunc(in.ProviderDetails, func(key, value string) bool {
		return value == "false" && slices.Contains(keys.flags, key)
	})
	if scopes, ok := in.ProviderDetails[scopesKey]; ok {
		// Facebook's are separated by commas, the others' by spaces.
		names := strings.FieldsFunc(scopes, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
		slices.Sort(names)
		in.ProviderDetails[scopesKey] = strings.Join(slices.Compact(names), " ")
	}
	in.AttributeMapping = maps.Clone(in.AttributeMapping)
	maps.DeleteFunc(in.AttributeMapping, func(attribute, claim string) bool {
		return claim == "" || attribute == "username" && claim == keys.usernames
	})
	return in
}

// acceptable returns a copy of details without what AWS describes but may refuse.
func (keys providerKeys) acceptable(details map[string]string) map[string]string {
	hasURL := details[metadataURL] != ""
	details = maps.Clone(details)
	maps.DeleteFunc(details, func(key, value string) bool {
		switch {
		case key == addAttributes && value == "false": // the default, which AWS adds again
			return true
		case key == metadataFile && hasURL: // AWS takes only one of the two
			return true
		}
		return value == "" || slices.Contains(keys.derived, key)
	})
	return details
}

func normalizeProvider(p *providerPlan) error {
	live, want := p.live.ProviderDetails, p.want.ProviderDetails
	for _, entries := range [...]map[string]string{want, p.want.AttributeMapping, p.want.AcrMapping} {
		maps.DeleteFunc(entries, func(_, value string) bool { return value == "" })
	}
	edited := func(key string) bool { return want[key] != "" && want[key] != live[key] }
	for _, key := range keysByType[p.state.ProviderType].derived {
		if edited(key) {
			return ident.Refuse(detailPath(key), "is worked out by AWS for a %s provider, and cannot be set",
				p.state.ProviderType)
		}
	}
	switch {
	case edited(metadataURL) && edited(metadataFile):
		return ident.Refuse("ProviderDetails", "takes MetadataURL or MetadataFile, not both")
	case edited(metadataFile):
		delete(want, metadataURL)
	}
	if want[privateKey] != "" && live[privateKey] == "" {
		p.writeOnly = differences{hidden(detailPath(privateKey), awsteady.Update)}
	}
	return nil
}

func checkProvider(p *providerPlan) error {
	providerType, live, want := p.state.ProviderType, p.live.ProviderDetails, p.want.ProviderDetails
	if p.action == creates {
		if err := checkNewProvider(p); err != nil {
			return err
		}
	}
	if p.action == creates || p.changed.touch("ProviderDetails") {
		for _, key := range keysByType[providerType].required {
			switch {
			case want[key] != "":
			case key == privateKey:
				return ident.Refuse(detailPath(key),
					"is needed whenever Apple's details change, and AWS never returns it; set it in the same edit")
			case p.action == creates:
				return ident.Refuse(detailPath(key), "is required for the type %s; set it in Edit", providerType)
			case live[key] != "" || providerType != types.IdentityProviderTypeTypeOidc:
				return ident.Refuse(detailPath(key),
					"is required for the type %s; change entries of the map, and keep the others", providerType)
			}
		}
	}
	if p.action == updates && providerType == types.IdentityProviderTypeTypeOidc &&
		p.changed.touch(detailPath(issuerKey)) {
		for _, key := range oidcEndpoints {
			if want[key] != "" && want[key] == live[key] {
				p.warn("oidc_issuer changes, but %s stays as it was", key)
			}
		}
	}
	return p.enforce([]rule{
		{
			providerType == types.IdentityProviderTypeTypeSaml && want[metadataURL] == "" && want[metadataFile] == "",
			"ProviderDetails", "needs MetadataURL or MetadataFile",
		},
		{len(want) == 0, "ProviderDetails", "has no default, so it cannot be empty"},
		{
			providerType != "" && providerType != types.IdentityProviderTypeTypeOidc && len(p.want.AcrMapping) > 0,
			"AcrMapping", "is only for OIDC providers",
		},
	})
}

var newProviderName = regexp.MustCompile(`^[^_\p{Z}][^\p{Z}][^_\p{Z}]{1,30}$`)

func checkNewProvider(p *providerPlan) error {
	switch name := *p.want.ProviderName; {
	case p.state.ProviderType == "":
		return ident.Refuse("ProviderType", "is required, since the provider does not exist yet")
	case !newProviderName.MatchString(name):
		return ident.Invalid("ProviderName", name,
			"must be 3 to 32 characters, with no space, and an underscore only in second place")
	}
	return nil
}

// cleanProviderType reads a type in any case. It may be empty.
func cleanProviderType(given types.IdentityProviderTypeType) (types.IdentityProviderTypeType, error) {
	text := ident.Trim(string(given))
	for _, known := range append(given.Values(), "") {
		if strings.EqualFold(text, string(known)) {
			return known, nil
		}
	}
	return "", ident.Invalid("ProviderType", text, fmt.Sprint("is not one of ", given.Values()))
}

func providerRequest(p *providerPlan) *providerInput {
	in := copyOf(p.want)
	in.ProviderDetails = keysByType[p.state.ProviderType].acceptable(in.ProviderDetails)
	if p.state.ProviderType == types.IdentityProviderTypeTypeSignInWithApple && !p.changed.touch("ProviderDetails") {
		in.ProviderDetails = nil // They would be refused without the key, and AWS keeps them when they are omitted.
	}
	if len(in.AcrMapping) == 0 && !p.changed.touch("AcrMapping") {
		in.AcrMapping = nil
	}
	return in
}

func acceptProviderDefaults(p *providerPlan, want, got *providerInput) {
	fill := func(entries map[string]string, key, value string) map[string]string {
		if entries[key] != "" || value == "" {
			return entries
		}
		filled := map[string]string{}
		maps.Copy(filled, entries)
		filled[key] = value
		return filled
	}
	for _, key := range keysByType[p.state.ProviderType].filledIn {
		want.ProviderDetails = fill(want.ProviderDetails, key, got.ProviderDetails[key])
	}
	if p.live.AttributeMapping["username"] == "" {
		want.AttributeMapping = fill(want.AttributeMapping, "username", got.AttributeMapping["username"])
	}
}

func providerSecrets(_ *types.IdentityProviderType, in *providerInput) []string {
	var secrets []string
	for key, value := range in.ProviderDetails {
		if !slices.Contains(publicKeys, key) {
			// AWS may echo one line of a PEM key.
			secrets = append(secrets, value)
			secrets = append(secrets, strings.FieldsFunc(value, func(r rune) bool { return r == '\n' || r == '\r' })...)
		}
	}
	return secrets
}
