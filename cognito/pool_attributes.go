package cognito

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/cognito/internal/deepcopy"
	"github.com/awsteady/awsteady/cognito/internal/fielddiff"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/request"
)

const (
	customPrefix    = "custom:"
	developerPrefix = "dev:"

	maxAttributeName     = 20
	maxCustomAttributes  = 50 // in a pool
	attributesPerRequest = 25
)

var standardAttributes = []string{
	"address", "birthdate", "email", "email_verified", "family_name", "gender", "given_name", "locale", "middle_name",
	"name", "nickname", "phone_number", "phone_number_verified", "picture", "preferred_username", "profile", "sub",
	"updated_at", "website", "zoneinfo",
}

// AddCustomAttributesInput names a user pool and the custom attributes that it should have.
type AddCustomAttributesInput struct {
	UserPoolID string
	// Attributes may be named with or without the "custom:" prefix. None may be Required.
	Attributes []types.SchemaAttributeType
}

// AddCustomAttributes adds the custom attributes that a pool lacks. AWS can never change or remove one.
//
// An attribute that the pool has is success if it agrees in every member that the input sets. If one differs, none is
// added, and the error is an [*awsteady.InvalidInputError] that also matches [awsteady.ErrAlreadyExists].
func (c *Client) AddCustomAttributes(
	ctx context.Context, in *AddCustomAttributesInput, optFns ...func(*Options),
) (*Result, error) {
	return runWrite(ctx, c, "AddCustomAttributes", in, optFns, (*call).addCustomAttributes)
}

func (c *call) addCustomAttributes(ctx context.Context, in *AddCustomAttributesInput) error {
	if len(in.Attributes) == 0 {
		return ident.Refuse("Attributes", "is empty")
	}
	attributes, err := cleanAttributes("Attributes", in.Attributes, func(string) bool { return false })
	if err != nil {
		return err
	}
	r, err := attributesKind(attributes).open(c, "add", in.UserPoolID, "")
	if err != nil {
		return err
	}
	c.settle = 0 // Nobody can undo it.
	return r.converge(ctx, desired[attributesInput]{})
}

type (
	attribute       = types.SchemaAttributeType
	attributesInput = sdk.AddCustomAttributesInput
	attributesPlan  = plan[types.UserPoolType, attributesInput]
)

var attributesSchema = &fielddiff.Schema[attributesInput]{Ignored: []string{poolIDField}}

// attributesKind takes a pool's custom attributes for one resource, which can only gain entries.
// Its settings name each with the prefix, as AWS describes it.
func attributesKind(wanted []attribute) *kind[types.UserPoolType, attributesInput] {
	return &kind[types.UserPoolType, attributesInput]{
		noun: "custom attributes", envelope: "none", // Nothing is sent back, so no unknown member need be carried.

		read: describePool,

		settings: customAttributesOf, diff: diffAttributes, schema: attributesSchema,
		normalize: func(p *attributesPlan) error { return addMissing(p.want, wanted) },
		check: func(p *attributesPlan) error {
			full := outgrows(p.live.CustomAttributes, p.want.CustomAttributes, maxCustomAttributes)
			return p.enforce([]rule{{full, "Attributes CustomAttributes", "a pool holds at most 50 custom attributes"}})
		},

		update: sendAttributes, splitsWrites: true,
		overtaken: func(_ *attributesPlan, err error) bool {
			return messageHas(err, "Existing attribute already has name")
		},

		acceptServerDefaults: func(_ *attributesPlan, want, got *attributesInput) {
			// Another process may add attributes of its own at any time.
			want.CustomAttributes = slices.Concat(got.CustomAttributes, want.CustomAttributes)
		},
		store: func(result *Result, pool *types.UserPoolType) { result.UserPool = pool },
	}
}

func customAttributesOf(pool *types.UserPoolType) *attributesInput {
	in := &attributesInput{}
	for _, described := range pool.SchemaAttributes {
		if name := canonicalName(valueOf(described.Name)); strings.HasPrefix(name, customPrefix) {
			described.Name = &name
			in.CustomAttributes = append(in.CustomAttributes, described)
		}
	}
	return in
}

func addMissing(in *attributesInput, wanted []attribute) error {
	for _, each := range wanted {
		name := describedName(each, false)
		described, ok := findAttribute(in.CustomAttributes, name)
		if !ok {
			each.Name = &name
			in.CustomAttributes = append(in.CustomAttributes, each)
		} else if member := differingMember(each, described); member != "" {
			reason := fmt.Sprintf("the pool has %s with another %s, and AWS can never change it", name, member)
			return &awsteady.InvalidInputError{Field: "Attributes", Reason: reason, Err: awsteady.ErrAlreadyExists}
		}
	}
	return nil
}

// diffAttributes takes an attribute of after to be unchanged if it agrees in every member that before sets.
func diffAttributes(_ *types.UserPoolType, before, after *attributesInput) differences {
	after = &attributesInput{CustomAttributes: slices.Clone(after.CustomAttributes)}
	for _, was := range before.CustomAttributes {
		i := slices.IndexFunc(after.CustomAttributes, func(is attribute) bool { return *is.Name == *was.Name })
		if i >= 0 && differingMember(was, after.CustomAttributes[i]) == "" {
			after.CustomAttributes[i] = was
		}
	}
	return attributesSchema.Compare(before, after)
}

// sendAttributes sends the attributes that the plan has appended, without the prefix, which AWS would add a second time.
func sendAttributes(ctx context.Context, c *call, p *attributesPlan, _ sdkOption) (*types.UserPoolType, error) {
	added := slices.Clone(p.request.CustomAttributes[len(p.live.CustomAttributes):])
	for i := range added {
		added[i].Name = aws.String(strings.TrimPrefix(*added[i].Name, customPrefix))
	}
	return nil, inParts(slices.Collect(slices.Chunk(added, attributesPerRequest)), func(part []attribute) error {
		in := &attributesInput{UserPoolId: aws.String(c.poolID), CustomAttributes: part}
		_, err := request.WriteOnce(ctx, c.Call, c.client.api.AddCustomAttributes, in)
		return err
	})
}

// cleanSchema is cleanAttributes for a new pool, where AWS takes a standard attribute's name to mean that attribute.
func cleanSchema(schema []attribute) ([]attribute, error) {
	return cleanAttributes("Schema", schema, func(name string) bool { return slices.Contains(standardAttributes, name) })
}

// cleanAttributes returns a copy of the attributes with no prefix and no repeat, and refuses what AWS would.
func cleanAttributes(field string, given []attribute, isStandard func(name string) bool) ([]attribute, error) {
	size := 0
	if err := measure(reflect.ValueOf(given), field, &size); err != nil {
		return nil, err
	}
	var clean []attribute
	for i, each := range given {
		each, err := cleanAttribute(fmt.Sprintf("%s[%d]", field, i), *deepcopy.Of(&each), isStandard)
		if err != nil {
			return nil, err
		}
		switch earlier, ok := findAttribute(clean, *each.Name); {
		case !ok:
			clean = append(clean, each)
		case differingMember(each, earlier) != "" || differingMember(earlier, each) != "":
			return nil, ident.Invalid(fmt.Sprintf("%s[%d].Name",
				field, i), *each.Name, "is listed twice, with different members")
		}
	}
	if len(clean) > maxCustomAttributes {
		return nil, ident.Refuse(field, "holds at most %d attributes", maxCustomAttributes)
	}
	return clean, nil
}

func cleanAttribute(field string, given attribute, isStandard func(name string) bool) (attribute, error) {
	written := ident.TrimSpace(valueOf(given.Name))
	name, developerOnly := strings.CutPrefix(written, developerPrefix)
	for strings.HasPrefix(name, customPrefix) {
		name = name[len(customPrefix):]
	}
	standard := isStandard(name)
	switch {
	case standard && name != written:
		return given, ident.Invalid(field+".Name", written,
			"would mean the standard attribute here; use AddCustomAttributes")
	case !standard && (name == "" || longerThan(name, maxAttributeName) || strings.ContainsFunc(name, unicode.IsSpace)):
		return given, ident.Invalid(field+".Name", written, "must be 1 to 20 characters after the prefix, with no space")
	case !standard && valueOf(given.Required):
		return given, ident.Refuse(field+".Required", "AWS does not support required custom attributes")
	case developerOnly && given.DeveloperOnlyAttribute != nil && !*given.DeveloperOnlyAttribute:
		return given, ident.Invalid(field+".Name", written,
			"has the prefix of a developer-only attribute, which this is not")
	case given.AttributeDataType != "" && !slices.Contains(given.AttributeDataType.Values(), given.AttributeDataType):
		reason := fmt.Sprint("is not one of ", given.AttributeDataType.Values())
		return given, ident.Invalid(field+".AttributeDataType", string(given.AttributeDataType), reason)
	case developerOnly:
		given.DeveloperOnlyAttribute = aws.Bool(true)
	}
	given.Name = &name
	return given, nil
}

// describedName returns the name under which AWS describes a clean attribute, leaving aside the developer prefix.
func describedName(clean attribute, standard bool) string {
	if standard {
		return *clean.Name
	}
	return customPrefix + *clean.Name
}

// canonicalName spells a developer-only attribute as any custom one. AWS's examples show "dev:custom:x", and its SDK
// "dev:x".
func canonicalName(described string) string {
	if name, ok := strings.CutPrefix(described, developerPrefix); ok {
		return customPrefix + strings.TrimPrefix(name, customPrefix)
	}
	return described
}

func findAttribute(attributes []attribute, name string) (attribute, bool) {
	for _, each := range attributes {
		if canonicalName(valueOf(each.Name)) == name {
			return each, true
		}
	}
	return attribute{}, false
}

// differingMember returns the first member that given sets and described has otherwise, or "" if there is none.
func differingMember(given, described attribute) string {
	givenText, text := valueOf(given.StringAttributeConstraints), valueOf(described.StringAttributeConstraints)
	givenNumber, number := valueOf(given.NumberAttributeConstraints), valueOf(described.NumberAttributeConstraints)
	differs := func(given, described *string) bool { return valueOf(given) != "" && *given != valueOf(described) }
	switch {
	case given.AttributeDataType != "" && given.AttributeDataType != described.AttributeDataType:
		return "AttributeDataType"
	case valueOf(given.DeveloperOnlyAttribute) != valueOf(described.DeveloperOnlyAttribute):
		return "DeveloperOnlyAttribute" // It is part of the name, so it counts even when it is left out.
	case given.Mutable != nil && *given.Mutable != valueOf(described.Mutable):
		return "Mutable"
	case given.Required != nil && *given.Required != valueOf(described.Required):
		return "Required"
	case differs(givenText.MinLength, text.MinLength) || differs(givenText.MaxLength, text.MaxLength):
		return "StringAttributeConstraints"
	case differs(givenNumber.MinValue, number.MinValue) || differs(givenNumber.MaxValue, number.MaxValue):
		return "NumberAttributeConstraints"
	}
	return ""
}
