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

	// lastStep numbers the operation that ends a phase, so that a rerun which finds it knows the phase to be over,
	// whatever has become of the set since.
	lastStep = 0
)

// operationIDs names a call's operations "awsteady-<nonce>-<digest>-<phase>-<step>".
// The digest is of the whole request, so no other request is ever taken for this one.
type operationIDs struct {
	request []byte
	token   string
	// secret is set if the request may hold a NoEcho value. With no token to key the digest, anyone who saw an ID could
	// test guesses at that value, so such IDs are all random.
	secret bool
	stem   string
	// formerStems are those that the released version gave the same request, where they differ.
	formerStems []string
	known       map[string]bool // whether a stem is this request's
}

// newOperationIDs takes the call's name and input, in the types of operation_identity.go.
func newOperationIDs(token string, request ...any) *operationIDs {
	encoded, _ := json.Marshal(request) //nolint:errchkjson // Plain data.
	ids := &operationIDs{request: encoded, token: token, known: map[string]bool{}}
	if token != "" {
		ids.stem = idBrand + digest(token, nil) + "-" + digest(token, encoded)
	}
	return ids
}

// formerly has a call with a token look for operations under another spelling of its request too.
func (ids *operationIDs) formerly(request ...any) {
	if stem := newOperationIDs(ids.token, request...).stem; stem != ids.stem {
		ids.formerStems = append(ids.formerStems, stem)
	}
}

// requestKey is the same for each run of the request. It never leaves the Client's memory.
func (ids *operationIDs) requestKey() [sha256.Size]byte {
	return sha256.Sum256(append([]byte(ids.token), ids.request...))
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
	if ids.token != "" || stem == ids.stem {
		return stem == ids.stem
	}
	if _, seen := ids.known[stem]; !seen {
		nonce := stem[len(idBrand) : len(idBrand)+idPart]
		ids.known[stem] = stem == idBrand+nonce+"-"+digest(nonce, ids.request)
	}
	return ids.known[stem]
}

// positionOf returns the phase of one of the library's IDs, or -1, and whether it is that phase's last step.
func positionOf(id string) (phase int, last bool) {
	number, step, _ := strings.Cut(strings.TrimPrefix(id[min(stemLen, len(id)):], "-"), "-")
	phase, err := strconv.Atoi(number)
	if err != nil {
		return -1, false
	}
	return phase, strings.HasPrefix(step, "last")
}

// nextAttempt returns the ID under which a failed operation is submitted again.
func nextAttempt(id string) string {
	first, count, _ := strings.Cut(id, "-again-")
	n, _ := strconv.Atoi(count)
	return first + "-again-" + strconv.Itoa(n+1)
}
