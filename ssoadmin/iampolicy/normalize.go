package iampolicy

import "github.com/awsteady/awsteady/internal/jsondoc"

const maxBytes = 1 << 20

// Normalize returns the text to send to AWS: document with a byte order mark, UTF-16,
// CRLF and URL-encoding undone, and otherwise byte for byte. It does not judge the JSON.
// The error, for text that is damaged or over 1 MiB, is an [*Error].
func Normalize(document string) (string, error) {
	text, err := jsondoc.Decode(document, maxBytes)
	if err != nil {
		return "", unreadable(err)
	}
	return text, nil
}

// read returns a document's clean text and its JSON.
func read(document string) (text string, root jsondoc.Value, err error) {
	if text, err = jsondoc.Decode(document, maxBytes); err != nil {
		return "", jsondoc.Value{}, err
	}
	root, err = jsondoc.Parse(text)
	return text, root, err
}
