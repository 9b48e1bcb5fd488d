package catalog

import (
	"bytes"
	"io"
	"regexp"
	"slices"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// These functions look at a file without opm's reader, which takes a hundred times as long.

// The patterns match the key that each document of a catalog, or a template, has.
var (
	documentSchema = regexp.MustCompile(
		`[sS]chema"?\s*:\s*["']?olm\.(package|channel|bundle|deprecations|template|semver)`)
	templateSchema = regexp.MustCompile(
		`[sS]chema"?\s*:\s*["']?olm\.(template|semver)`)
)

func namesSchema(disk tree.Disk, file string, schema *regexp.Regexp) bool {
	return scan(disk, file, func(text []byte) bool { return bytes.Contains(text, []byte("olm.")) && schema.Match(text) })
}

// IsTemplate reports whether a file holds a catalog template.
func IsTemplate(disk tree.Disk, file string) bool { return namesSchema(disk, file, templateSchema) }

func mentions(disk tree.Disk, file string, words []string) bool {
	return scan(disk, file, func(text []byte) bool { return MentionsAny(text, words) })
}

// MentionsAny reports whether a text has one of some words. It spares parsing a text that has none.
func MentionsAny(text []byte, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(text, []byte(word)) })
}

// scan reports whether any stretch of a file matches. In YAML the schema is a document's last key, so it may stand
// anywhere.
func scan(disk tree.Disk, file string, matches func([]byte) bool) bool {
	if info, err := disk.Stat(file); err != nil || !info.Mode().IsRegular() {
		return false
	}
	f, err := disk.Open(file)
	if err != nil {
		return false
	}
	defer func() { _ = f.Close() }() // only read
	const overlap = 256
	var window []byte
	for chunk, read := make([]byte, 64<<10), 0; read <= maxFile && err == nil; read += len(chunk) {
		var n int
		n, err = io.ReadFull(f, chunk)
		// Without its zeros, a file in UTF-16 matches too, so that opm's reader gets to report it.
		window = append(window[max(0, len(window)-overlap):], bytes.ReplaceAll(chunk[:n], []byte{0}, nil)...)
		if matches(window) {
			return true
		}
	}
	return false
}

// readUpTo returns the start of a file, or what could be read of that.
func readUpTo(disk tree.Disk, file string, limit int64) []byte {
	f, err := disk.Open(file)
	if err != nil {
		return nil
	}
	defer func() { _ = f.Close() }()                 // only read
	start, _ := io.ReadAll(io.LimitReader(f, limit)) // opm's reader reports an error
	return start
}

// declaredIn returns the packages whose olm.package documents are in a file.
func declaredIn(disk tree.Disk, file string) (packages []string) {
	if !namesSchema(disk, file, documentSchema) {
		return nil
	}
	parts := yamledit.Split(readUpTo(disk, file, maxDocument))
	_ = EachDocument(file, parts, []string{"defaultChannel"}, func(d Document) { // opm's reader reports an error
		if d.Text("schema") == declcfg.SchemaPackage {
			packages = append(packages, d.Text("name"))
		}
	})
	return packages
}
