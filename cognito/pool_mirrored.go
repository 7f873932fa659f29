package cognito

import (
	"cmp"

	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"github.com/awsteady/awsteady/cognito/internal/deepcopy"
	"github.com/awsteady/awsteady/internal/ident"
)

// A pool holds four settings twice, in an older field and a newer one, and AWS needs each pair equal.
// mirroredPaths names the pairs, in the order of mirroredValues.
var mirroredPaths = [...]string{
	"EmailVerificationMessage", "VerificationMessageTemplate.EmailMessage",
	"EmailVerificationSubject", "VerificationMessageTemplate.EmailSubject",
	"SmsVerificationMessage", "VerificationMessageTemplate.SmsMessage",
	"LambdaConfig.PreTokenGeneration", "LambdaConfig.PreTokenGenerationConfig.LambdaArn",
}

// The index of each pair's older field.
const (
	emailMessagePair = 2 * iota
	emailSubjectPair
	smsMessagePair
	preTokenPair
)

func mirroredValues(in *poolInput) []*string {
	template, triggers := valueOf(in.VerificationMessageTemplate), valueOf(in.LambdaConfig)
	return []*string{
		in.EmailVerificationMessage, template.EmailMessage,
		in.EmailVerificationSubject, template.EmailSubject,
		in.SmsVerificationMessage, template.SmsMessage,
		triggers.PreTokenGeneration, valueOf(triggers.PreTokenGenerationConfig).LambdaArn,
	}
}

// tie returns the value that both fields of a mirrored pair take after an edit.
func tie(p *poolPlan, pair int) (*string, error) {
	was, is := mirroredValues(p.live), mirroredValues(p.want)
	older, newer := pair, pair+1
	olderSet, newerSet := newValue(was[older], is[older]), newValue(was[newer], is[newer])
	removed := func(i int) bool { return valueOf(was[i]) != "" && is[i] == nil }
	switch {
	case olderSet && newerSet && *is[older] != *is[newer]:
		return nil, ident.Refuse(mirroredPaths[older],
			"differs from %s, and AWS needs them equal; edit one, and the other follows", mirroredPaths[newer])
	case olderSet:
		return is[older], nil
	case newerSet:
		return is[newer], nil
	case removed(older) && !p.assigned[mirroredPaths[newer]], removed(newer) && !p.assigned[mirroredPaths[older]]:
		// An edit that states one field and omits the other removes neither, or a second run would undo the first.
		return nil, nil
	}
	return cmp.Or(is[newer], is[older]), nil
}

func tieMessages(p *poolPlan) error {
	email, emailErr := tie(p, emailMessagePair)
	subject, subjectErr := tie(p, emailSubjectPair)
	sms, smsErr := tie(p, smsMessagePair)
	setMessages(p.want, email, subject, sms)
	return cmp.Or(emailErr, subjectErr, smsErr)
}

// mirrorMessages makes each legacy message equal to the one in the template. The template wins, but an old pool
// has none.
func mirrorMessages(in *poolInput) {
	values := mirroredValues(in)
	either := func(pair int) *string {
		if valueOf(values[pair+1]) != "" {
			return values[pair+1]
		}
		return values[pair]
	}
	setMessages(in, either(emailMessagePair), either(emailSubjectPair), either(smsMessagePair))
}

func setMessages(in *poolInput, email, subject, sms *string) {
	in.EmailVerificationMessage, in.EmailVerificationSubject, in.SmsVerificationMessage = email, subject, sms
	if in.VerificationMessageTemplate != nil || cmp.Or(email, subject, sms) != nil {
		template := copyOf(in.VerificationMessageTemplate)
		template.EmailMessage, template.EmailSubject, template.SmsMessage = email, subject, sms
		in.VerificationMessageTemplate = template
	}
}

func tiePreToken(p *poolPlan) error {
	function, err := tie(p, preTokenPair)
	triggers := p.want.LambdaConfig
	if err != nil || triggers == nil {
		return err
	}
	was := valueOf(p.live.LambdaConfig).PreTokenGenerationConfig
	config := cmp.Or(triggers.PreTokenGenerationConfig, deepcopy.Of(was))
	version := valueOf(config).LambdaVersion
	switch {
	case function == nil && version != "" && version != valueOf(was).LambdaVersion:
		return ident.Refuse(mirroredPaths[preTokenPair+1], "is needed with a LambdaVersion")
	case function == nil:
		config = nil
	case config != nil:
		config.LambdaArn = function
		config.LambdaVersion = cmp.Or(config.LambdaVersion, firstEventVersion)
	}
	triggers.PreTokenGeneration, triggers.PreTokenGenerationConfig = function, config
	return nil
}

// keepPreTokenVersion copies the trigger's version from before to after, if after names only PreTokenGeneration.
// An update keeps the version in that case, so it is no difference.
func keepPreTokenVersion(before, after *poolInput) {
	was, triggers := valueOf(before.LambdaConfig).PreTokenGenerationConfig, copyOf(after.LambdaConfig)
	if was == nil || triggers.PreTokenGeneration == nil || triggers.PreTokenGenerationConfig != nil {
		return
	}
	triggers.PreTokenGenerationConfig = copyOf(was)
	triggers.PreTokenGenerationConfig.LambdaArn = triggers.PreTokenGeneration
	after.LambdaConfig = triggers
}

// mirrorPreToken fills in whichever of PreTokenGeneration and PreTokenGenerationConfig is missing.
func mirrorPreToken(triggers *types.LambdaConfigType) *types.LambdaConfigType {
	config := copyOf(valueOf(triggers).PreTokenGenerationConfig)
	function := cmp.Or(config.LambdaArn, valueOf(triggers).PreTokenGeneration)
	if valueOf(function) == "" {
		return triggers
	}
	config.LambdaArn, config.LambdaVersion = function, cmp.Or(config.LambdaVersion, firstEventVersion)
	triggers = copyOf(triggers)
	triggers.PreTokenGeneration, triggers.PreTokenGenerationConfig = cmp.Or(triggers.PreTokenGeneration, function), config
	return triggers
}

func validityDays(in *poolInput) (legacy, current int32) {
	passwords := valueOf(valueOf(in.Policies).PasswordPolicy)
	return valueOf(in.AdminCreateUserConfig).UnusedAccountValidityDays, passwords.TemporaryPasswordValidityDays
}

// foldValidityDays zeroes the legacy field, which AWS describes and refuses. It counts only if the other is unset.
func foldValidityDays(in *poolInput) {
	if legacy, current := validityDays(in); legacy != 0 {
		setValidityDays(in, cmp.Or(current, legacy))
	}
}

func tieValidityDays(p *poolPlan) error {
	_, was := validityDays(p.live)
	legacy, current := validityDays(p.want)
	switch {
	case legacy == 0:
	case current == 0 || current == was || current == legacy:
		setValidityDays(p.want, legacy)
	default:
		return ident.Refuse("AdminCreateUserConfig.UnusedAccountValidityDays",
			"differs from TemporaryPasswordValidityDays, which replaced it; set only that")
	}
	return nil
}

func setValidityDays(in *poolInput, days int32) {
	in.AdminCreateUserConfig = copyOf(in.AdminCreateUserConfig)
	in.AdminCreateUserConfig.UnusedAccountValidityDays = 0
	in.Policies = copyOf(in.Policies)
	passwords := cmp.Or(in.Policies.PasswordPolicy, poolSchema.Defaults.Policies.PasswordPolicy)
	in.Policies.PasswordPolicy = deepcopy.Of(passwords)
	in.Policies.PasswordPolicy.TemporaryPasswordValidityDays = days
}
