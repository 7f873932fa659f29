package stackset

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strconv"
	"strings"
)

const (
	idBrand = "awsteady-"
	idPart  = 16 // characters in a nonce, and in a digest
	stemLen = len(idBrand) + idPart + 1 + idPart

	// lastStep numbers the operation that ends a phase, so that a rerun which finds it
	// knows the phase to be over, whatever has become of the set since.
	lastStep = 0
)

// operationIDs names a call's operations "awsteady-<nonce>-<digest>-<phase>-<step>".
// The digest is of the whole request, so no other request is ever taken for this one.
type operationIDs struct {
	request []byte
	token   bool
	// secret is set if the request may hold a NoEcho value. With no token to key the
	// digest, anyone who saw an ID could test guesses at it, so such IDs are all random.
	secret bool
	stem   string
	known  map[string]bool // whether a stem is this request's
}

// newOperationIDs takes the cleaned input, which must be plain data.
func newOperationIDs(token string, request ...any) *operationIDs {
	encoded, _ := json.Marshal(request) //nolint:errchkjson // Plain data.
	ids := &operationIDs{request: encoded, token: token != "", known: map[string]bool{}}
	if ids.token {
		ids.stem = idBrand + digest(token, nil) + "-" + digest(token, encoded)
	}
	return ids
}

func digest(key string, text []byte) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write(text)
	return hex.EncodeToString(mac.Sum(nil))[:idPart]
}

func (ids *operationIDs) id(phase, step int) string {
	if ids.stem == "" {
		nonce, signed := strings.ToLower(rand.Text()[:idPart]), ids.request
		if ids.secret {
			signed = nil
		}
		ids.stem = idBrand + nonce + "-" + digest(nonce, signed)
	}
	return ids.stem + idSuffix(phase, step)
}

func idSuffix(phase, step int) string {
	if step == lastStep {
		return "-" + strconv.Itoa(phase) + "-last"
	}
	return "-" + strconv.Itoa(phase) + "-" + strconv.Itoa(step)
}

// ours reports whether a run of this same request made the ID.
func (ids *operationIDs) ours(id string) bool {
	if len(id) <= stemLen {
		return false
	}
	stem := id[:stemLen]
	if ids.token || stem == ids.stem {
		return stem == ids.stem
	}
	if _, seen := ids.known[stem]; !seen {
		nonce := stem[len(idBrand) : len(idBrand)+idPart]
		ids.known[stem] = stem == idBrand+nonce+"-"+digest(nonce, ids.request)
	}
	return ids.known[stem]
}

// adopt carries on the run that made the ID.
func (ids *operationIDs) adopt(id string) { ids.stem = id[:stemLen] }
