package stackset

import (
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/stackset/internal/collect"
	"github.com/awsteady/awsteady/stackset/internal/plan"
)

// tagEdit returns the set's tags by key, and the edit as it bears on them.
func (s *settings) tagEdit(live []types.Tag) (old map[string]string, edit plan.Edit) {
	old = make(map[string]string, len(live))
	for _, tag := range live {
		old[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
	}
	// A key that reads as a damaged copy of one that the caller names would otherwise become a second tag.
	for _, key := range append(collect.SortedKeys(s.Tags.Set), s.Tags.Remove...) {
		_, whole := old[key]
		if value, damaged := old[asDamaged(key)]; damaged && !whole {
			delete(old, asDamaged(key))
			old[key] = value
		}
	}
	edit = plan.Edit{Set: s.Tags.Set, Remove: slices.Clone(s.Tags.Remove)}
	for key := range old {
		if s.Tags.Replace && !strings.HasPrefix(key, "aws:") { // Only AWS can remove its own.
			edit.Remove = append(edit.Remove, key)
		}
	}
	return old, edit
}

// tagsOver returns live after the edit. It is not nil, since an empty list is how AWS is told to clear them.
func (s *settings) tagsOver(live []types.Tag) []types.Tag {
	old, edit := s.tagEdit(live)
	tags := []types.Tag{}
	for _, key := range edit.Kept(old) {
		tags = append(tags, types.Tag{Key: aws.String(key), Value: aws.String(old[key])})
	}
	for _, key := range collect.SortedKeys(edit.Set) {
		tags = append(tags, types.Tag{Key: aws.String(key), Value: aws.String(edit.Set[key])})
	}
	return tags
}
