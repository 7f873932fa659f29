package deepcopy_test

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/stretchr/testify/assert"

	"github.com/awsteady/awsteady/cognito/internal/deepcopy"
)

type (
	leaf struct{ Text *string }
	tree struct {
		Leaf        *leaf
		List, Empty []leaf
		None        []leaf
		Entries     map[string]leaf
		When        *time.Time
	}
)

func sample() *tree {
	when := time.Unix(1, 0)
	return &tree{
		Leaf: &leaf{aws.String("a")}, List: []leaf{{aws.String("b")}}, Empty: []leaf{},
		Entries: map[string]leaf{"key": {aws.String("c")}}, When: &when,
	}
}

func TestOf_SharesNothingAndKeepsNilApartFromEmpty(t *testing.T) {
	original := sample()
	copied := deepcopy.Of(original)
	assert.Equal(t, original, copied)

	*copied.Leaf.Text, *copied.List[0].Text, *copied.Entries["key"].Text, *copied.When = "x", "x", "x", time.Time{}
	copied.Entries["new"] = leaf{}
	assert.Equal(t, sample(), original)
	assert.Nil(t, deepcopy.Of[tree](nil))
}

func TestView_BridgesFieldsOfOneNameAndDifferentTypes(t *testing.T) {
	type (
		mode      string
		otherLeaf struct{ Text string }
		described struct {
			Flag       *bool
			Mode       string
			Leaf       *leaf
			List, None []leaf
			Count      int32
			Own        string
		}
		input struct {
			Flag       bool
			Mode       mode
			Leaf       *otherLeaf
			List, None []otherLeaf
			Count      string
		}
	)
	from := &described{
		Flag: aws.Bool(true), Mode: "ON", Leaf: &leaf{aws.String("a")}, List: []leaf{{aws.String("b")}}, Count: 65,
		Own: "x",
	}
	assert.Equal(t, &input{Flag: true, Mode: "ON", Leaf: &otherLeaf{"a"}, List: []otherLeaf{{"b"}}},
		deepcopy.View[input](from))
	assert.Equal(t, &input{}, deepcopy.View[input, described](nil))
}
