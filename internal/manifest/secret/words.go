package secret

import (
	"cmp"
	"regexp"
)

// plainWords matches the parts of decoders' errors that quote nothing.
var plainWords = regexp.MustCompile(
	`^((error converting YAML to JSON|error unmarshaling JSON|while decoding JSON): )*(` +
		`illegal base64 data|Object 'Kind' is missing|yaml: line \d+: [a-z ]+|unexpected EOF|` +
		`cannot (convert|restore) \w+ (to|from) \w+|unrecognized type: \w+|json: cannot unmarshal [a-z]+)`)

// Words returns another library's error about some data. Such an error may quote the data, so for data that may hold a
// Secret it returns only the words that are known to quote nothing.
func Words(err error, data []byte) string {
	if !mentions(data) {
		return err.Error()
	}
	return cmp.Or(plainWords.FindString(err.Error()), "the decoder's words are left out, since they may quote a Secret")
}
