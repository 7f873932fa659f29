package cognitotest

import "github.com/awsteady/awsteady/internal/testing/wire"

// AddUsers puts users in a pool, which is made up if the fake lacks it. ListUsers shows them at once.
func (f *Fake) AddUsers(poolID string, usernames ...string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.seedDependencies(poolID, nil)
	for _, name := range usernames {
		f.seed(key{users, poolID, name}, newUser(name))
	}
	f.estimateUsers(poolID)
}

func newUser(name string) object {
	return object{"Username": name, "Enabled": true, "UserStatus": "FORCE_CHANGE_PASSWORD"}
}

func (f *Fake) createUser(in object) (object, error) {
	k := users.keyIn(in)
	if _, err := f.find(pools.keyIn(in), f.latest); err != nil {
		return nil, err
	}
	if f.latest(k) != nil {
		return nil, wire.Errorf("UsernameExistsException", "User account already exists")
	}
	user := newUser(k.id)
	put(user, "Attributes", in["UserAttributes"])
	f.save(k, user)
	f.estimateUsers(k.poolID)
	return object{"User": user}, nil
}

func (f *Fake) deleteUser(in object) (object, error) {
	k := users.keyIn(in)
	if _, err := f.find(pools.keyIn(in), f.latest); err != nil {
		return nil, err
	}
	if f.latest(k) == nil {
		return nil, wire.Errorf("UserNotFoundException", "User does not exist.")
	}
	f.save(k, nil)
	f.estimateUsers(k.poolID)
	return object{}, nil
}

// estimateUsers brings a pool's count of users up to date. How far AWS's own count lags is not known.
func (f *Fake) estimateUsers(poolID string) {
	if f.options.Contrary {
		return
	}
	k := key{kind: pools, poolID: poolID}
	pool := clone(f.latest(k))
	pool["EstimatedNumberOfUsers"] = float64(len(f.keys(users, poolID, f.latest)))
	f.save(k, pool)
}
