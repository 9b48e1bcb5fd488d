package report

import (
	"bytes"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/secret"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/rewrite/fsedit"
)

// Diff renders the changes to a bundle as a unified diff, which "patch -p0" applies.
func Diff(path string, changes []fsedit.Change) string {
	var out strings.Builder
	for _, c := range changes {
		name := filepath.ToSlash(tree.Join(path, c.Path))
		if strings.Contains(name, " ") {
			name += "\t" // tells patch where the name ends
		}
		from := name
		to := name
		if c.Before == nil {
			from = "/dev/null"
		}
		if c.After == nil {
			to = "/dev/null"
		}
		out.WriteString(unified(from, to, tree.Data(c.Before), tree.Data(c.After)))
	}
	return finding.Printable(out.String())
}

// hiddenMark starts each line that must not be printed. Such a line still takes part in the comparison.
const hiddenMark = "\x00hidden"

var markedLine = regexp.MustCompile(`(?m)^(.)` + hiddenMark + `.*$`)

// unified has less context where more would show a Secret's value, so that the patch still applies. What is left of
// such lines is hidden.
func unified(from, to string, before, after []byte) (text string) {
	old := marked(before, after)
	edits := udiff.Lines(old, marked(after, before))
	for context := udiff.DefaultContextLines; context > 0; context-- {
		text, _ = udiff.ToUnified(from, to, old, edits, context) // the edits are of that text
		if !markedLine.MatchString(text) {
			break
		}
	}
	return markedLine.ReplaceAllString(text, "${1}"+secret.Hidden+": this line may hold a Secret's value")
}

func marked(data, other []byte) string {
	hidden := secret.Lines(data, other)
	var out strings.Builder
	number := 0
	for line := range bytes.Lines(data) {
		number++
		if hidden.Has(number) {
			out.WriteString(hiddenMark)
		}
		out.Write(line)
	}
	return out.String()
}
