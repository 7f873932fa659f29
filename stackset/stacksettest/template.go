package stacksettest

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"go.yaml.in/yaml/v3"

	"github.com/awsteady/awsteady/internal/testing/wire"
)

const (
	mask         = "****"
	maxBodyBytes = 51_200
)

var errOneTemplate = invalid("Exactly one of TemplateBody or TemplateUrl must be specified")

// template is the part of a template that the fake reads.
type template struct {
	Description string                 `yaml:"Description"`
	Parameters  map[string]declaration `yaml:"Parameters"`
	Resources   map[string]struct {
		Type string `yaml:"Type"`
	} `yaml:"Resources"`
}

type declaration struct {
	Type    string  `yaml:"Type"`
	Default *string `yaml:"Default"`
	NoEcho  string  `yaml:"NoEcho"`
}

func parseTemplate(body string) (template, error) {
	if json.Valid([]byte(body)) {
		body = plainJSON(body)
	}
	var t template
	if err := yaml.Unmarshal([]byte(body), &t); err != nil {
		return t, invalid("Template format error: unsupported structure.")
	}
	return t, nil
}

// plainJSON writes valid JSON again without what YAML lacks: tabs, and escapes such as surrogate pairs.
func plainJSON(body string) string {
	var document any
	decoder := json.NewDecoder(strings.NewReader(body))
	decoder.UseNumber()
	_ = decoder.Decode(&document)
	plain, _ := json.Marshal(document)
	return string(plain)
}

func templateDeclaring(parameters map[string]string) string {
	declared := map[string]map[string]string{}
	for key := range parameters {
		declared[key] = map[string]string{"Type": "String"}
	}
	section, _ := json.Marshal(declared)
	return `{"Parameters":` + string(section) + `,"Resources":{"Topic":{"Type":"AWS::SNS::Topic"}}}`
}

// fetchTemplate returns the body that a request gives, directly or by URL.
func (f *Fake) fetchTemplate(body, url string) (string, error) {
	switch {
	case (body == "") == (url == ""):
		return "", errOneTemplate
	case len(body) > maxBodyBytes:
		return "", invalid("1 validation error detected: Value '%s' at 'templateBody' failed to satisfy constraint: "+
			"Member must have length less than or equal to %d", body, maxBodyBytes)
	case body != "":
		return body, nil
	case f.templates[url] == "":
		return "", invalid("S3 error: Access Denied")
	}
	return f.templates[url], nil
}

func (t template) noEcho(key string) bool { return strings.EqualFold(t.Parameters[key].NoEcho, "true") }

// masked returns the values as a read gives them, with **** for the NoEcho ones.
func (t template) masked(values map[string]string) map[string]string {
	values = maps.Clone(values)
	for key := range values {
		if t.noEcho(key) {
			values[key] = mask
		}
	}
	return values
}

func (t template) resourceTypes() []string {
	var names []string
	for _, resource := range t.Resources {
		names = append(names, resource.Type)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (t template) needsIAM() bool {
	return slices.ContainsFunc(t.resourceTypes(), func(name string) bool { return strings.HasPrefix(name, "AWS::IAM::") })
}

func (t template) checkCapabilities(given []types.Capability) error {
	acknowledged := slices.Contains(given, types.CapabilityCapabilityIam) ||
		slices.Contains(given, types.CapabilityCapabilityNamedIam)
	if t.needsIAM() && !acknowledged {
		return wire.Errorf("InsufficientCapabilitiesException", "Requires capabilities : [CAPABILITY_IAM]")
	}
	return nil
}

// resolve returns a value for each declared parameter: the given one, or its default.
func (t template) resolve(given map[string]string) (map[string]string, error) {
	if err := t.checkDeclared(slices.Sorted(maps.Keys(given))...); err != nil {
		return nil, err
	}
	values := map[string]string{}
	var missing []string
	for _, key := range slices.Sorted(maps.Keys(t.Parameters)) {
		if value, ok := given[key]; ok {
			values[key] = value
		} else if fallback := t.Parameters[key].Default; fallback != nil {
			values[key] = *fallback
		} else {
			missing = append(missing, key)
		}
	}
	if len(missing) > 0 {
		return nil, invalid("Parameters: [%s] must have values", strings.Join(missing, ", "))
	}
	return values, nil
}

func (t template) checkDeclared(keys ...string) error {
	for _, key := range keys {
		if _, ok := t.Parameters[key]; !ok {
			return invalid("Parameters: [%s] do not exist in the template", key)
		}
	}
	return nil
}
