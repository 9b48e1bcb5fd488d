package yamledit

import (
	"bytes"
	"unicode/utf8"
)

// Below this size, skipping a schema saves too little to give up finding mistakes in it.
const skimFrom = 4 << 10

// ParseManifest is Parse, but leaves a CRD's schema unparsed where it can.
func ParseManifest(name string, data []byte) (*Doc, error) {
	if doc := SkimCRD(name, data); doc != nil {
		return doc, nil
	}
	return Parse(name, data)
}

// SkimCRD parses a CustomResourceDefinition up to its spec, which holds nearly all of a bundle's bytes.
// It returns nil unless that is sure to give what Parse and Narrow would: the rest must have no line that
// could be another top-level key or document, and what is parsed no anchor that the rest could use.
func SkimCRD(name string, data []byte) *Doc {
	body := bytes.TrimPrefix(data, bom)
	cut := bytes.Index(body, []byte("\nspec:")) + 1
	if len(body) < skimFrom ||
		cut == 0 ||
		!bytes.Contains(body[:cut], []byte("CustomResourceDefinition")) ||
		!onlySpecAndStatus(body[cut:]) {
		return nil
	}
	if !utf8.Valid(body) || IsTooDense(body) {
		return nil
	}
	d, err := parse(name, data[:len(data)-len(body)], body[:cut], body[cut:])
	if err != nil ||
		d.NextLine > 0 ||
		d.anchored ||
		!isBlockMap(d.Root) ||
		d.Root.Column != 1 ||
		endsDocument(body[d.text.lineStart(d.Root.Line):cut]) {
		return nil
	}
	if Text(Get(d.Root, "kind")) != "CustomResourceDefinition" ||
		Get(d.Root, "apiVersion") == nil ||
		Get(d.Root, "metadata") == nil {
		return nil
	}
	d.unparsed = body[cut:]
	return d
}

// Unparsed returns the end of the file that SkimCRD did not parse, if any. It is YAML by itself.
func (d *Doc) Unparsed() []byte { return d.unparsed }

func endsDocument(text []byte) bool {
	return bytes.Contains(text, []byte("\n---")) || bytes.Contains(text, []byte("\n..."))
}

func onlySpecAndStatus(text []byte) bool {
	// The parser breaks lines at these too.
	if bytes.Contains(text, []byte("\u0085")) || bytes.Contains(text, []byte("\u2028")) ||
		bytes.Contains(text, []byte("\u2029")) ||
		bytes.Count(text, []byte("\r")) != bytes.Count(text, []byte("\r\n")) {
		return false
	}
	for line := range bytes.Lines(text) {
		switch line[0] {
		case ' ', '#', '\r', '\n':
		default:
			if !bytes.HasPrefix(line, []byte("spec:")) && !bytes.HasPrefix(line, []byte("status:")) {
				return false
			}
		}
	}
	return true
}
