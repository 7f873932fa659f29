package cognitotest

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

const customPrefix = "custom:"

var attributeName = regexp.MustCompile(`^[\pL\pM\pS\pN\pP]+$`)

// standardAttributes returns the 20 attributes that every pool describes.
func standardAttributes() []object {
	schema := []object{
		{"Name": "sub", "Mutable": false, "Required": true, "StringAttributeConstraints": lengths("1", "2048")},
		{"Name": "birthdate", "StringAttributeConstraints": lengths("10", "10")},
		{"Name": "email_verified", "AttributeDataType": "Boolean"},
		{"Name": "phone_number_verified", "AttributeDataType": "Boolean"},
		{"Name": "updated_at", "AttributeDataType": "Number", "NumberAttributeConstraints": object{"MinValue": "0"}},
	}
	for name := range strings.FieldsSeq(`address email family_name gender given_name locale middle_name name nickname
		phone_number picture preferred_username profile website zoneinfo`) {
		schema = append(schema, object{"Name": name, "StringAttributeConstraints": lengths("0", "2048")})
	}
	for _, attribute := range schema {
		spellOut(attribute, true)
	}
	return schema
}

func lengths(least, most string) object { return object{"MinLength": least, "MaxLength": most} }

// spellOut adds the members that a description has even if the request did not.
func spellOut(attribute object, mutable bool) {
	fill(attribute, object{
		"AttributeDataType": "String", "DeveloperOnlyAttribute": false, "Mutable": mutable, "Required": false,
	})
	if sort := text(attribute, "AttributeDataType"); sort == "String" || sort == "Number" {
		fill(attribute, object{sort + "AttributeConstraints": object{}})
	}
}

func indexOfAttribute(schema []object, name string) int {
	return slices.IndexFunc(schema, func(attribute object) bool { return text(attribute, "Name") == name })
}

// newSchema returns a new pool's attributes. Any name that is not a standard attribute's is a custom one.
func (f *Fake) newSchema(given []object) ([]any, error) {
	if len(given) > 50 {
		return nil, refuse("A schema can have 50 entries.")
	}
	schema := standardAttributes()
	if f.options.Contrary {
		identities := object{"Name": "identities"}
		spellOut(identities, true)
		schema = append(schema, identities)
	}
	var custom []object
	for _, attribute := range given {
		if i := indexOfAttribute(schema, text(attribute, "Name")); i >= 0 {
			fill(attribute, schema[i])
			schema[i] = attribute
		} else {
			custom = append(custom, attribute)
		}
	}
	return f.withCustomAttributes(schema, custom)
}

func (f *Fake) addAttributes(in object) (object, error) {
	pool, err := f.find(pools.keyIn(in), f.latest)
	if err != nil {
		return nil, err
	}
	custom := objects(in, "CustomAttributes")
	if len(custom) < 1 || len(custom) > 25 {
		return nil, refuse("A request takes 1 to 25 custom attributes.")
	}
	pool = clone(pool)
	if pool["SchemaAttributes"], err = f.withCustomAttributes(objects(pool, "SchemaAttributes"), custom); err != nil {
		return nil, err
	}
	f.save(pools.keyIn(in), pool)
	return object{}, nil
}

// withCustomAttributes adds attributes to a schema. Like AWS, it puts the prefix even on a name that has it.
func (f *Fake) withCustomAttributes(schema, custom []object) ([]any, error) {
	for _, attribute := range custom {
		name := customPrefix + text(attribute, "Name")
		if flag(attribute, "DeveloperOnlyAttribute") {
			name = "dev:" + name
		}
		attribute["Name"] = cmp.Or(attribute["Name"], "")
		err := firstRefusal(
			badName(attribute, "Name", attributeName, 20),
			refusal{flag(attribute, "Required"), "Required custom attributes are not supported currently."},
			refusal{indexOfAttribute(schema, name) >= 0, name + ": Existing attribute already has name " + name + "."},
		)
		if err != nil {
			return nil, err
		}
		attribute["Name"] = name
		spellOut(attribute, !f.options.Contrary)
		schema = append(schema, attribute)
	}
	count := 0
	for _, attribute := range schema {
		if strings.Contains(text(attribute, "Name"), customPrefix) {
			count++
		}
	}
	return asList(schema), firstRefusal(refusal{count > 50, "A user pool can have 50 custom attributes."})
}
