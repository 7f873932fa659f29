package cognitotest

import (
	"maps"
	"strings"
)

// poolOfARN returns the key of the pool that a request names by its ARN.
func poolOfARN(in object) key {
	_, poolID, _ := strings.Cut(text(in, "ResourceArn"), ":userpool/")
	return key{kind: pools, poolID: poolID}
}

func (f *Fake) listTags(in object) (object, error) {
	pool, err := f.find(poolOfARN(in), f.visible)
	return object{"Tags": clone(child(pool, "UserPoolTags"))}, err
}

func (f *Fake) tag(in object) (object, error) {
	return f.editTags(in, func(tags object) { maps.Copy(tags, child(in, "Tags")) })
}

func (f *Fake) untag(in object) (object, error) {
	return f.editTags(in, func(tags object) {
		for _, tag := range texts(in, "TagKeys") {
			delete(tags, tag)
		}
	})
}

func (f *Fake) editTags(in object, edit func(tags object)) (object, error) {
	pool, err := f.find(poolOfARN(in), f.latest)
	if err != nil {
		return nil, err
	}
	pool = clone(pool)
	fill(pool, object{"UserPoolTags": object{}})
	edit(child(pool, "UserPoolTags"))
	f.save(poolOfARN(in), pool)
	return object{}, nil
}
