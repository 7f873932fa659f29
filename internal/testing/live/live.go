// Package live is the harness of the opt-in suite that asks AWS the questions its
// documentation leaves open. Its tests carry the build tag "live". They run
// against the fakes unless AWSTEADY_LIVE is "aws".
package live

import (
	"context"
	"crypto/rand"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/stretchr/testify/require"
)

const cleanupTimeout = 30 * time.Minute

// Fake returns the configuration of a fresh fake, which settles unknown facts by
// the best guess or the other way, and the values that stand for [Session.Setting]'s.
type Fake func(otherWay bool) (aws.Config, map[string]string)

// Session is one asking of a question.
type Session struct {
	T      *testing.T
	Config aws.Config

	setting func(name string) string
}

// Ask puts a question to AWS or, in virtual time, to the fake both ways, and logs
// the answer that ask returns. ask fails the test only if it cannot find out, or
// finds something that the library does not allow for.
func Ask(t *testing.T, question string, fake Fake, ask func(*Session) string) {
	t.Helper()
	run := func(s *Session, whom string) {
		answer := ask(s)
		require.NotEmpty(s.T, answer, "no answer to: %s", question)
		s.T.Logf("%s %s says: %s", question, whom, answer)
	}
	if os.Getenv("AWSTEADY_LIVE") == "aws" {
		cfg, err := config.LoadDefaultConfig(t.Context())
		require.NoError(t, err)
		run(&Session{T: t, Config: cfg, setting: os.Getenv}, "AWS")
		return
	}
	for _, otherWay := range []bool{false, true} {
		whom := "The fake"
		if otherWay {
			whom = "The fake, set the other way,"
		}
		synctest.Test(t, func(t *testing.T) {
			cfg, settings := fake(otherWay)
			run(&Session{T: t, Config: cfg, setting: func(name string) string {
				require.Contains(t, settings, name, "the fake must stand in for every setting")
				return settings[name]
			}}, whom)
		})
	}
}

// Setting returns a value that only the account's owner knows, from the environment
// variable of that name, such as AWSTEADY_LIVE_ACCOUNT. It skips the test if that is unset.
func (s *Session) Setting(name string) string {
	s.T.Helper()
	value := s.setting(name)
	if value == "" {
		s.T.Skipf("set %s to ask this question", name)
	}
	return value
}

// Name returns a fresh name for a throwaway resource. All start with "awsteady-live-".
func (s *Session) Name() string { return "awsteady-live-" + strings.ToLower(rand.Text()[:10]) }

// Remove has remove run when the test ends, however it ends, and fails the test if that fails.
func (s *Session) Remove(what string, remove func(context.Context) error) {
	s.T.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(s.T.Context()), cleanupTimeout)
		defer cancel()
		if err := remove(ctx); err != nil {
			s.T.Errorf("remove %s by hand: %v", what, err)
		}
	})
}
