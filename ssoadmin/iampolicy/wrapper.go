package iampolicy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/awsteady/awsteady/internal/jsondoc"
)

// notAPolicy recognises JSON that is something else, and says what. One finding
// that names the mistake serves better than a list of its unknown elements.
func notAPolicy(root jsondoc.Value) (Finding, bool) {
	switch {
	case root.Has("Statement"):
		return Finding{}, false
	case root.Kind == jsondoc.String && looksLikePolicy(root):
		return Finding{Message: "the policy is JSON-quoted as a string; " +
			"pass what is inside the quotes, as the AWS CLI's --output text prints it"}, true
	case root.Has("Effect"), root.Kind == jsondoc.Array && len(root.Children) > 0 && root.Children[0].Has("Effect"):
		return Finding{Message: fmt.Sprintf(
			`statements with no policy around them; write {"Version": %q, "Statement": …}`, currentVersion)}, true
	}
	if path, ok := findWrapped(root, ""); ok {
		return Finding{Path: path, Message: "the policy is still inside a wrapper, such as the AWS CLI prints; " +
			"pass only this value, which the CLI's --query selects"}, true
	}
	if root.Kind != jsondoc.Object {
		return Finding{Message: fmt.Sprintf("expected an object with a Statement, found %s", root.Kind)}, true
	}
	return Finding{}, false
}

// findWrapped returns the path of the first policy below v.
func findWrapped(v jsondoc.Value, path string) (string, bool) {
	if len(path) > longestPath {
		return "", false
	}
	for i, child := range v.Children {
		at := v.ChildPath(path, i)
		if looksLikePolicy(child) || slices.Contains([]string{"InlinePolicy", "PolicyDocument"}, child.Key) {
			return at, true
		}
		if inner, ok := findWrapped(child, at); ok {
			return inner, true
		}
	}
	return "", false
}

func looksLikePolicy(v jsondoc.Value) bool {
	if v.Kind != jsondoc.String {
		return v.Has("Statement")
	}
	text, err := jsondoc.Decode(v.Text, maxBytes)
	return err == nil && strings.HasPrefix(strings.TrimSpace(text), "{") && strings.Contains(text, `"Statement"`)
}
