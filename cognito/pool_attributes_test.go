package cognito_test

import (
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
	"github.com/stretchr/testify/assert"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/cognito/cognitotest"
)

func (w *world) customAttributes() (names []string) {
	for _, attribute := range w.UserPool(poolID).SchemaAttributes {
		if strings.Contains(*attribute.Name, "custom:") {
			names = append(names, *attribute.Name)
		}
	}
	return names
}

// Reported in https://github.com/jmaleonard/serverless-cognito-add-custom-attributes/issues/3.
func TestAddCustomAttributes_NeverDoublesThePrefixAndIsSafeToRunAgain(t *testing.T) {
	inBothWays(t, cognitotest.Options{ReadLag: 3 * time.Second}, func(t *testing.T, w *world) {
		w.Inject(awstest.Fault{Operation: "AddCustomAttributes", Effect: awstest.LoseReply})
		act := addAttributes(textAttribute("custom:name"), textAttribute(" name"), textAttribute("dev:custom:plan"))
		assert.Len(t, w.must(act).Changes, 2)
		assert.ElementsMatch(t, []string{"custom:name", "dev:custom:plan"}, w.customAttributes())
		w.ignores(act)
	})
}

// Reported in https://github.com/hashicorp/terraform-provider-aws/issues/37687.
func TestAddCustomAttributes_ComparesOnlyWhatWasGiven(t *testing.T) {
	inBothWays(t, cognitotest.Options{}, func(t *testing.T, w *world) {
		old := types.SchemaAttributeType{
			Name: aws.String("old"), AttributeDataType: "String",
			StringAttributeConstraints: &types.StringAttributeConstraintsType{},
		}
		w.must(addAttributes(old))
		assert.Equal(t,
			[]string{"add CustomAttributes[custom:new]: {AttributeDataType: String, Mutable: true, Name: custom:new}"},
			lines(w.must(addAttributes(old, textAttribute("new"))).Changes))
	})
}

func TestAddCustomAttributes_AddsNoneIfOneDiffers(t *testing.T) {
	inBestGuess(t, func(_ *testing.T, w *world) {
		w.must(addAttributes(textAttribute("tenant")))
		number := textAttribute("tenant")
		number.AttributeDataType = types.AttributeDataTypeNumber

		w.refuses(addAttributes(textAttribute("plan"), number), "Attributes",
			"custom:tenant with another AttributeDataType")
		w.fails(addAttributes(number), awsteady.ErrAlreadyExists, "never change")
		w.refuses(addAttributes(textAttribute("tenant"), number), "Attributes[1].Name", "twice")
		w.refuses(addAttributes(textAttribute(strings.Repeat("a", 21))), "Attributes[0].Name", "20 characters")
		w.refuses(addAttributes(), "Attributes", "empty")
	})
}

func TestAddCustomAttributes_SendsALongListInPartsAndKeepsToThePoolsLimit(t *testing.T) {
	inWorld(t, cognitotest.Options{ReadLag: 3 * time.Second}, func(t *testing.T, w *world) {
		var attributes []types.SchemaAttributeType
		for _, name := range numbered("a%d", 50) {
			attributes = append(attributes, textAttribute(name))
		}
		w.SetLatency(time.Second)
		w.Inject(awstest.Fault{Operation: "AddCustomAttributes", Skip: 1, Code: "TooManyRequestsException"})
		assert.Len(t, w.must(addAttributes(attributes...)).Changes, 50)
		assert.Len(t, w.customAttributes(), 50)
		w.refuses(addAttributes(textAttribute("more")), "Attributes", "at most 50")
	})
}
