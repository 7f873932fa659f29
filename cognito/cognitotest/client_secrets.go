package cognitotest

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/awsteady/awsteady/internal/testing/wire"
)

func (f *Fake) newSecret() string { return fmt.Sprintf("examplesecret%019d", f.serial) }

// firstSecretID is the ID of the secret that a client was made with.
func firstSecretID(client object) string { return text(client, "ClientId") + "--0" }

// secretIDs returns the IDs of a client's secrets. Its description shows only the first, and none once that is deleted.
func (f *Fake) secretIDs(client object, read view) []string {
	if rotated := read(secrets.keyIn(client)); rotated != nil {
		return texts(rotated, "Ids")
	}
	if has(client, "ClientSecret") || has(client, "ClientSecretArn") {
		return []string{firstSecretID(client)}
	}
	return nil
}

func (f *Fake) listSecrets(in object) (object, error) {
	client, err := f.find(clients.keyIn(in), f.visible)
	if err != nil {
		return nil, err
	}
	rows := []object{}
	for _, id := range f.secretIDs(client, f.visible) {
		rows = append(rows, object{"ClientSecretId": id})
	}
	return object{
			"ClientSecrets": rows,
		}, firstRefusal(
			refusal{f.options.Contrary && len(rows) == 0, "The client has no secret."},
		)
}

func (f *Fake) addSecret(in object) (object, error) {
	client, err := f.find(clients.keyIn(in), f.latest)
	if err != nil {
		return nil, err
	}
	ids := f.secretIDs(client, f.latest)
	switch len(ids) {
	case 0:
		return nil, refuse("The client has no secret.")
	case 2:
		return nil, overQuota("a client's secrets")
	}
	id := fmt.Sprint(text(client, "ClientId"), "--", f.serial+1)
	f.save(secrets.keyIn(in), object{"Ids": asList(append(ids, id))})
	return object{"ClientSecretDescriptor": object{
		"ClientSecretId": id, "ClientSecretValue": cmp.Or(text(in, "ClientSecret"), f.newSecret()),
	}}, nil
}

func (f *Fake) deleteSecret(in object) (object, error) {
	client, err := f.find(clients.keyIn(in), f.latest)
	if err != nil {
		return nil, err
	}
	ids := f.secretIDs(client, f.latest)
	i := slices.Index(ids, text(in, "ClientSecretId"))
	switch {
	case i < 0:
		return nil, wire.Errorf("ResourceNotFoundException", "The client secret does not exist.")
	case len(ids) == 1:
		return nil, refuse("A client's only secret cannot be deleted.")
	case ids[i] == firstSecretID(client):
		client = clone(client)
		delete(client, "ClientSecret")
		f.save(clients.keyIn(in), client)
	}
	f.save(secrets.keyIn(in), object{"Ids": asList(slices.Delete(ids, i, i+1))})
	return object{}, nil
}
