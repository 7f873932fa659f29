package ssoadmin

import (
	"cmp"
	"flag"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

var (
	somePolicies = []policy{{arn: "arn:aws:iam::aws:policy/A"}, {arn: "arn:aws:iam::aws:policy/B"}, {arn: "arn:aws:iam::aws:policy/x/A"}}
	someInline   = rapid.SampledFrom([]string{"", `{"Statement":{"Effect":"Allow","Action":"a:b","Resource":"*"}}`, `{"Statement":{"Effect":"Deny","Action":"a:b","Resource":"*"}}`})
	someText     = rapid.SampledFrom([]string{"", "a", "b"})
	someBoundary = rapid.SampledFrom(append([]policy{{}, {path: "/", name: "A"}}, somePolicies...))
	someTags     = rapid.MapOf(rapid.SampledFrom([]string{"j", "k", "l"}), someText)
)

func drawCase(t *rapid.T) (*state, *desired) {
	live := &state{
		attributes: attributes{someText.Draw(t, "description"), someText.Draw(t, "relay"), rapid.SampledFrom([]string{"PT1H", "PT120M"}).Draw(t, "duration")},
		inline:     someInline.Draw(t, "inline"), boundary: someBoundary.Draw(t, "boundary"), tags: someTags.Draw(t, "tags"),
	}
	want := &desired{
		attributes: attributesEdit{description: someText.Draw(t, "description"), relayState: someText.Draw(t, "relay"), duration: time.Duration(rapid.IntRange(0, 2).Draw(t, "hours")) * time.Hour},
		inline:     someInline.Draw(t, "inline"), boundary: someBoundary.Draw(t, "boundary"), setTags: someTags.Draw(t, "tags"),
	}
	flip := func() bool { return rapid.Bool().Draw(t, "flip") }
	want.removeInline, want.removeBoundary = want.inline == "" && flip(), want.boundary == policy{} && flip()
	want.attributes.removeRelayState, want.managed.Prune = want.attributes.relayState == "" && flip(), flip()
	if _, set := want.setTags["j"]; !set && flip() {
		want.removeTags = []string{"j"}
	}
	for _, p := range somePolicies {
		if flip() {
			live.managed = append(live.managed, p)
		}
		if flip() {
			want.managed.Attach = append(want.managed.Attach, p)
		} else if flip() {
			want.managed.Detach = append(want.managed.Detach, p)
		}
	}
	return live, want
}

// after is a model of what AWS does with a step.
func after(d state, s step) state {
	d.tags, d.managed = maps.Clone(d.tags), slices.Clone(d.managed)
	switch s.kind {
	case update:
		d.attributes = s.attributes
	case putInline, deleteInline:
		d.inline = s.inline
	case putBoundary, deleteBoundary:
		d.boundary = s.policy
	case tag:
		maps.Copy(d.tags, s.tags)
	case untag:
		maps.DeleteFunc(d.tags, func(key, _ string) bool { _, named := s.tags[key]; return named })
	case attachManaged:
		d.managed = append(d.managed, s.policy)
	case detachManaged:
		d.managed = slices.DeleteFunc(d.managed, s.policy.is)
	}
	return d
}

func TestAPlanReachesTheDesiredStateAndKeepsTheRest(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	rapid.Check(t, func(t *rapid.T) {
		live, want := drawCase(t)
		p, err := planSet(live, want)
		require.NoError(t, err)
		now := *live
		for i, s := range p.steps {
			assert.False(t, s.shownBy(&now), "a needless step")
			now = after(now, s)
			assert.True(t, s.shownBy(&now))
			assert.NotEmpty(t, s.changes)
			assert.True(t, s.kind != putBoundary || i == 0)
			assert.True(t, s.kind != deleteBoundary || i == len(p.steps)-1)
		}
		again, err := planSet(&now, want)
		require.NoError(t, err)
		assert.Empty(t, again.steps)

		for _, p := range somePolicies {
			kept := has(live.managed, p) && !want.managed.Prune && !has(want.managed.Detach, p)
			assert.Equal(t, kept || has(want.managed.Attach, p), has(now.managed, p))
		}
		if want.attributes.relayState == "" && !want.attributes.removeRelayState {
			assert.Equal(t, live.attributes.relayState, now.attributes.relayState)
		}
		for key := range live.tags {
			_, present := now.tags[key]
			assert.Equal(t, !slices.Contains(want.removeTags, key), present)
		}
	})
}

func TestDurations(t *testing.T) {
	for iso, want := range map[string]time.Duration{
		"PT1H": time.Hour, "PT60M": time.Hour, "PT3600S": time.Hour, "P0DT1.5H": 90 * time.Minute, "PT1H0M1S": time.Hour + time.Second, "": 0, "P1D": 0, "1h": 0,
	} {
		assert.Equal(t, want, parseDuration(iso), iso)
		assert.Equal(t, want, parseDuration(formatDuration(want)), iso)
	}
}

func FuzzParseSSOARN(f *testing.F) {
	f.Add("arn:aws:sso:::permissionSet/ssoins-0123456789abcdef/ps-0123456789ABCDEF")
	f.Add("ARN:AWS-CN:SSO:::INSTANCE/INS-0123456789ABCDEF")
	f.Add("arn:aws:sso:::instance/ssoins-0123456789abcdef/ps-0123456789abcdez")
	f.Fuzz(func(t *testing.T, value string) {
		id, ok := parseSSOARN(value)
		if !ok {
			return
		}
		again, ok := parseSSOARN(cmp.Or(id.arn, id.instance))
		require.True(t, ok)
		assert.Equal(t, id, again, "the clean form is clean")
		assert.Regexp(t, `^aws[a-z-]*$`, id.partition())
	})
}
