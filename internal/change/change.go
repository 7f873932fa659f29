// Package change builds every [awsteady.Change] that the library reports, so that they agree on what each action
// holds. Users store changes and compare them with later ones, so a released resource, path or value must not be respelled.
package change

import "github.com/awsteady/awsteady"

// Add returns the change that adds a value. With no path, it creates the resource.
func Add(resource, path, after string) awsteady.Change {
	return awsteady.Change{Resource: resource, Path: path, Action: awsteady.Add, After: after}
}

// Update returns the change from one value to another.
func Update(resource, path, before, after string) awsteady.Change {
	return awsteady.Change{Resource: resource, Path: path, Action: awsteady.Update, Before: before, After: after}
}

// Remove returns the change that removes a value. With no path, it deletes the resource.
func Remove(resource, path, before string) awsteady.Change {
	return awsteady.Change{Resource: resource, Path: path, Action: awsteady.Remove, Before: before}
}

// Between returns the change between two values that differ, where an empty value is an absent one.
func Between(resource, path, before, after string) awsteady.Change {
	return BetweenPresent(resource, path, before, after, before != "", after != "")
}

// BetweenPresent is [Between] for a value that may be present and empty, as a tag's may.
func BetweenPresent(resource, path, before, after string, wasPresent, isPresent bool) awsteady.Change {
	switch {
	case !wasPresent:
		return Add(resource, path, after)
	case !isPresent:
		return Remove(resource, path, before)
	}
	return Update(resource, path, before, after)
}

// Hidden returns c without its values, which are or may be secret.
func Hidden(c awsteady.Change) awsteady.Change {
	c.Before, c.After, c.Sensitive = "", "", true
	return c
}

// HiddenIf returns c, [Hidden] if it is secret.
func HiddenIf(secret bool, c awsteady.Change) awsteady.Change {
	if secret {
		return Hidden(c)
	}
	return c
}
