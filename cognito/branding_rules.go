package cognito

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/document"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/cognito/internal/fielddiff"
	"github.com/awsteady/awsteady/internal/change"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/oneline"
)

const (
	maxAssets        = 40 // in one request
	maxAssetBytes    = 1_000_000
	maxSettingsBytes = 1_900_000 // A request holds 2 MB.
)

// encodeSettings returns a style's settings as JSON. It returns nil for none, and for a document that is not JSON.
func encodeSettings(settings document.Interface) []byte {
	if settings == nil {
		return nil
	}
	text, _ := settings.MarshalSmithyDocument() // normalizeBranding has refused one that fails.
	return text
}

// settingsByPath returns each value of a style's settings as JSON. A list is one value, since its order matters.
// Decoding makes 8 and 8.0 the same number.
func settingsByPath(settings document.Interface) map[string]string {
	values := map[string]string{}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		object, ok := value.(map[string]any)
		for name, member := range object {
			walk(path+"."+name, member)
		}
		if !ok && value != nil {
			text, _ := json.Marshal(value) // It was decoded from JSON.
			values[path] = string(text)
		}
	}
	var decoded any
	if json.Unmarshal(encodeSettings(settings), &decoded) == nil {
		walk("Settings", decoded)
	}
	return values
}

func assetPath(asset types.AssetType) string {
	if id := valueOf(asset.ResourceId); id != "" {
		// Each provider's button has an icon of its own.
		return fmt.Sprintf("Assets[%s %s %s]", asset.Category, asset.ColorMode, id)
	}
	return fmt.Sprintf("Assets[%s %s]", asset.Category, asset.ColorMode)
}

// styleByPath returns all that a style sets. An image is shown by its size and hash.
func styleByPath(in *brandingInput) map[string]string {
	values := settingsByPath(in.Settings)
	values["UseCognitoProvidedValues"] = strconv.FormatBool(in.UseCognitoProvidedValues)
	for _, asset := range in.Assets {
		values[assetPath(asset)] = fmt.Sprintf("%s, %d bytes, SHA-256 %x",
			asset.Extension, len(asset.Bytes), sha256.Sum256(asset.Bytes))
	}
	return values
}

func diffBranding(_ *brandingState, before, after *brandingInput) differences {
	was, is := styleByPath(before), styleByPath(after)
	paths := slices.AppendSeq(slices.Collect(maps.Keys(was)), maps.Keys(is))
	slices.Sort(paths)
	var found differences
	for _, path := range slices.Compact(paths) {
		if was[path] != is[path] {
			found = append(found, fielddiff.Difference{Change: change.Between("", path, was[path], is[path])})
		}
	}
	return found
}

// normalizeBranding decides between Cognito's default style and the caller's own, since AWS refuses both and neither.
func normalizeBranding(p *brandingPlan) error {
	live, want := p.live, p.want
	if p.assigned["Settings"] {
		if err := checkSettings(want.Settings); err != nil {
			return err
		}
	}
	// Of two assets for one place the later wins, so that append replaces an image.
	last := map[string]int{}
	for i, asset := range want.Assets {
		last[assetPath(asset)] = i
	}
	var assets []types.AssetType
	for _, i := range slices.Sorted(maps.Values(last)) {
		assets = append(assets, want.Assets[i])
	}
	want.Assets = assets

	unflagged := copyOf(want)
	unflagged.UseCognitoProvidedValues = live.UseCognitoProvidedValues
	edited := len(diffBranding(nil, live, unflagged)) > 0
	switch {
	case len(settingsByPath(want.Settings)) == 0 && len(want.Assets) == 0:
		// A style that sets nothing looks like the default, whatever its flag.
		want.UseCognitoProvidedValues = edited || live.UseCognitoProvidedValues || want.UseCognitoProvidedValues
	case edited:
		want.UseCognitoProvidedValues = false
	case p.assigned["Settings"] || p.assigned["Assets"]:
		want.UseCognitoProvidedValues = live.UseCognitoProvidedValues // The edit gives what the style has already.
	case want.UseCognitoProvidedValues && !live.UseCognitoProvidedValues:
		want.Settings, want.Assets = nil, nil
	}
	return nil
}

// checkSettings refuses a document that is not a JSON object, to which AWS answers with an internal error.
func checkSettings(settings document.Interface) error {
	text, err := settings.MarshalSmithyDocument()
	switch {
	case err != nil:
		return &awsteady.InvalidInputError{Field: "Settings", Err: err}
	case len(text) > maxSettingsBytes:
		return ident.Refuse("Settings", "is %d bytes long, and a request holds 2 MB", len(text))
	case !bytes.HasPrefix(text, []byte("{")) || !json.Valid(text):
		return ident.Refuse("Settings", "must be a JSON object; give JSON text to MergeBrandingSettings")
	}
	return nil
}

func checkBranding(p *brandingPlan) error {
	for _, asset := range p.want.Assets {
		switch path := assetPath(asset); {
		case !p.changed.touch(path):
		case asset.Category == "" || asset.ColorMode == "" || asset.Extension == "":
			return ident.Refuse("Assets", "each asset needs a Category, a ColorMode and an Extension")
		case len(asset.Bytes) == 0 || len(asset.Bytes) > maxAssetBytes:
			return ident.Refuse("Assets", "%s is %d bytes long, and must be from 1 byte to 1 MB",
				oneline.Quote(path), len(asset.Bytes))
		}
	}
	return nil
}

func brandingRequest(p *brandingPlan) *brandingInput {
	in := copyOf(p.want)
	switch {
	case in.UseCognitoProvidedValues:
		in.Settings, in.Assets = nil, nil
	case in.Settings == nil:
		in.Settings = document.NewLazyDocument(map[string]any{})
	}
	if len(in.Assets) == 0 && !in.UseCognitoProvidedValues && p.changed.touch("Assets") {
		in.Assets = []types.AssetType{} // An omitted list is kept.
	}
	return in
}
