package standin

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm/v0/owner"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// Print is the record of what a stand-in said when it was written. It ignores formatting, and the parts that
// follow from the CSV's name.
type Print struct {
	Exact string
	// Versionless covers the same without the release's spellings, which stood at the offsets VersionAt.
	// Both are empty if the stand-in holds none.
	Versionless string
	VersionAt   []int
}

// Print returns the record of the file. The File is of no use afterwards.
func (f File) Print(release label.Spellings) Print {
	text := canonical(f.fields)
	p := Print{Exact: sum(text)}
	spellings := release.All()
	var rest strings.Builder
	for text != "" {
		if after, found := cutAny(text, spellings); found {
			p.VersionAt = append(p.VersionAt, rest.Len())
			text = after
		} else {
			rest.WriteByte(text[0])
			text = text[1:]
		}
	}
	if p.VersionAt != nil {
		p.Versionless = Digest(rest.String())
	}
	return p
}

// Digest covers the whole file, whatever its formatting.
func (f File) Digest() string {
	raw, _ := json.Marshal(f.fields) // it came from JSON
	const enough = 8
	return Digest(string(raw))[:enough]
}

// Content is the part of a stand-in that a Print covers.
type Content string

// ContentOf returns the Content of a file.
func ContentOf(doc *yamledit.Doc) Content { return Content(canonical(fieldsIn(doc))) }

// Matches reports whether the content has the print, either as it is or with its version replaced by one of the
// releases'.
func (c Content) Matches(p Print, releases ...label.Spellings) bool {
	if sum(string(c)) == p.Exact {
		return true
	}
	return p.Versionless != "" && slices.ContainsFunc(releases, func(release label.Spellings) bool {
		rest, ok := c.without(release.All(), p.VersionAt)
		return ok && Digest(rest) == p.Versionless
	})
}

// AtVersion returns the content from where the print has its first version, or "".
func (c Content) AtVersion(p Print) string {
	if len(p.VersionAt) == 0 || p.VersionAt[0] < 0 || p.VersionAt[0] > len(c) {
		return ""
	}
	return string(c[p.VersionAt[0]:])
}

// without cuts one of the spellings out at each offset. The offsets count only what stays.
func (c Content) without(spellings []string, offsets []int) (string, bool) {
	text := string(c)
	var rest strings.Builder
	for _, at := range offsets {
		skip := at - rest.Len()
		if skip < 0 || skip > len(text) {
			return "", false
		}
		rest.WriteString(text[:skip])
		after, found := cutAny(text[skip:], spellings)
		if !found {
			return "", false
		}
		text = after
	}
	return rest.String() + text, true
}

func cutAny(text string, prefixes []string) (after string, found bool) {
	for _, prefix := range prefixes {
		if after, found := strings.CutPrefix(text, prefix); found {
			return after, true
		}
	}
	return text, false
}

func sum(text string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(text))) }

// Digest is a hash without digits: a bump by sed, whose dots match anything, could take some for the version.
func Digest(text string) string {
	digest := sha256.Sum256([]byte(text))
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return 'g' + r - '0'
		}
		return r
	}, hex.EncodeToString(digest[:16]))
}

func canonical(f fields) string {
	meta, _ := f["metadata"].(fields)
	labels, _ := meta["labels"].(fields)
	maps.DeleteFunc(labels, func(k string, _ any) bool { return label.Reserved(k) })
	if ref, _ := f["roleRef"].(fields); reflect.DeepEqual(ref["name"], meta["name"]) {
		delete(ref, "name")
	}
	delete(meta, "name")
	delete(meta, "ownerReferences")
	raw, _ := json.Marshal(f) // it came from JSON
	return string(raw)
}

// HasAdditions reports whether someone has added to a stand-in what its Print does not cover.
func HasAdditions(m *manifest.Manifest) bool {
	owners := yamledit.Items(yamledit.Get(m.Doc.Root, "metadata", "ownerReferences"))
	if m.Doc.NextLine > 0 || len(owners) > 1 {
		return true
	}
	generated := owner.Labels("", "")
	for key := range m.Labels() {
		if _, ours := generated[key]; label.Reserved(key) && !ours && key != owner.HashLabel {
			return true
		}
	}
	return false
}
