package cognito

import (
	"encoding/json"

	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/document"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/jsondoc"
)

// MergeBrandingSettings returns an edit that lays a JSON object over a style's Settings, and keeps each value that the
// object does not name. A list takes the place of the old list, and a null is refused.
func MergeBrandingSettings(settings string) func(*sdk.UpdateManagedLoginBrandingInput) error {
	return func(in *brandingInput) error {
		text, err := jsondoc.Decode(settings, maxSettingsBytes)
		var given jsondoc.Value
		if err == nil {
			given, err = jsondoc.Parse(text)
		}
		if err != nil {
			return &awsteady.InvalidInputError{Field: "Settings", Err: err}
		}
		if given.Kind != jsondoc.Object {
			return ident.Refuse("Settings", "is %s, and must be a JSON object", given.Kind)
		}
		var live any
		_ = json.Unmarshal(encodeSettings(in.Settings), &live) // It stays nil if the style has no settings.
		merged, err := mergeSettings("Settings", live, given)
		if err == nil {
			in.Settings = document.NewLazyDocument(merged)
		}
		return err
	}
}

// mergeSettings returns the decoded JSON value at a path with given laid over it. It may change live.
func mergeSettings(path string, live any, given jsondoc.Value) (merged any, err error) {
	if given.Kind == jsondoc.Null {
		return nil, ident.Refuse(path, "is null, and AWS may keep a setting that is removed; give it a value")
	}
	if given.Kind != jsondoc.Object {
		if err := json.Unmarshal([]byte(given.JSON()), &merged); err != nil {
			return nil, &awsteady.InvalidInputError{Field: path, Err: err} // It is a number that is out of range.
		}
		return merged, nil
	}
	object, ok := live.(map[string]any)
	if !ok {
		object = map[string]any{}
	}
	for _, member := range given.Children {
		object[member.Key], err = mergeSettings(jsondoc.Member(path, member.Key), object[member.Key], member)
		if err != nil {
			return nil, err
		}
	}
	return object, nil
}
