package cognitotest

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	"github.com/awsteady/awsteady/internal/testing/wire"
)

const providedValues = "UseCognitoProvidedValues"

// defaultSettings is a little of the style that Cognito provides. The fake does not check the names in a style.
var defaultSettings = object{
	"categories":       object{"global": object{"colorSchemeMode": "LIGHT", "spacingDensity": "REGULAR"}},
	"componentClasses": object{"buttons": object{"borderRadius": 8.0}},
}

// seal returns a style's Settings as text, so that their lists keep their order where the fake reorders others.
// As on AWS, a whole number is written as 8.0.
func seal(settings any) json.RawMessage {
	sealed, _ := json.Marshal(decimals(settings)) // It came from JSON.
	return sealed
}

func decimals(value any) any {
	switch value := value.(type) {
	case object:
		for name, member := range value {
			value[name] = decimals(member)
		}
	case []any:
		for i, item := range value {
			value[i] = decimals(item)
		}
	case float64:
		if value == float64(int64(value)) {
			return json.Number(fmt.Sprintf("%.1f", value))
		}
	}
	return value
}

// unseal returns a copy of a style's Settings, or nil if it has none or they are no object.
func unseal(style object) object {
	var settings object
	_ = json.Unmarshal(typed[json.RawMessage](style, "Settings"), &settings)
	return settings
}

// merged returns base with each member of over laid on it, at any depth.
func merged(base, over object) object {
	result := clone(base)
	for name, value := range clone(over) {
		under, hasObject := result[name].(object)
		if nested, isObject := value.(object); isObject && hasObject {
			value = merged(under, nested)
		}
		result[name] = value
	}
	return result
}

func (f *Fake) createStyle(in object) (object, error) {
	if _, err := f.find(clients.keyIn(in), f.latest); err != nil {
		return nil, err
	}
	k := styles.keyIn(in)
	if f.latest(k) != nil {
		return nil, wire.Errorf("ManagedLoginBrandingExistsException",
			"A ManagedLoginBranding already exists for client %s", k.id)
	}
	if !flag(in, providedValues) && !has(in, "Settings") {
		return nil, errSettingsOrFlag
	}
	in["ManagedLoginBrandingId"] = fmt.Sprintf("00000000-0000-4000-8000-%012d", f.serial)
	return f.create(k, f.nextStyle, nil, in)
}

var errSettingsOrFlag = refuse("useCognitoProvidedValues or settings should be specified (but not both)")

func (f *Fake) describeStyle(in object) (object, error) {
	style, err := f.find(styles.keyIn(in), f.visible)
	if err == nil && flag(in, "ReturnMergedResources") {
		style = clone(style)
		style["Settings"] = seal(merged(defaultSettings, unseal(style)))
	}
	return object{styles.envelope: style}, err
}

// byStyleID serves a request that names a style by its own ID with a handler that needs the ID of its client.
func (f *Fake) byStyleID(read view, handle handler) handler {
	return func(in object) (object, error) {
		for _, k := range f.keys(styles, text(in, "UserPoolId"), read) {
			if read(k)["ManagedLoginBrandingId"] == in["ManagedLoginBrandingId"] {
				in["ClientId"] = k.id
			}
		}
		return handle(in)
	}
}

// nextStyle keeps what a request omits, unless it asks for the values that Cognito provides.
func (f *Fake) nextStyle(old, style object) (object, error) {
	if err := checkStyle(style); err != nil {
		return nil, err
	}
	delete(style, "ClientId")
	if flag(style, providedValues) {
		old = nil
	}
	if has(style, "Settings") {
		style[providedValues] = false
		if !f.options.Contrary {
			style["Settings"] = seal(merged(unseal(old), unseal(style)))
		}
	}
	if !f.options.Contrary {
		style["Assets"] = mergedAssets(objects(old, "Assets"), objects(style, "Assets"))
	}
	inherit(style, old, "Settings", "Assets", providedValues)
	fill(style, object{"Assets": []any{}})
	return style, nil
}

func checkStyle(request object) error {
	const maxAssets, maxAssetBytes, maxRequestBytes = 40, 1_000_000, 2 << 20
	switch {
	case has(request, "Settings") && unseal(request) == nil:
		return &wire.Error{
			Status:  http.StatusInternalServerError,
			Code:    "InternalErrorException",
			Message: "Internal server error.",
		}
	case has(request, "Settings") && flag(request, providedValues):
		return errSettingsOrFlag
	}
	assets := objects(request, "Assets")
	tooLarge := func(asset object) bool {
		content, _ := base64.StdEncoding.DecodeString(text(asset, "Bytes"))
		return len(content) > maxAssetBytes
	}
	return firstRefusal(refusal{
		len(assets) > maxAssets || slices.ContainsFunc(assets, tooLarge) || len(encode(request)) > maxRequestBytes,
		"A request takes 2 MB and 40 assets, of 1 MB each.",
	})
}

// mergedAssets returns the assets that were sent, and the old ones whose place they do not take.
func mergedAssets(old, sent []object) []any {
	place := func(asset object) string { return encode(pick(asset, "Category", "ColorMode", "ResourceId")) }
	kept := slices.DeleteFunc(old, func(asset object) bool {
		return slices.ContainsFunc(sent, func(other object) bool { return place(other) == place(asset) })
	})
	return asList(append(kept, sent...))
}
