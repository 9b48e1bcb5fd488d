package review

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/olmlabel/olmlabel/internal/diff"
	"github.com/olmlabel/olmlabel/internal/diff/values"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/report/output"
)

const valueIndent = "    "

// shortPaths leaves out the steps that every path into a deployment's pods has. JSON has the whole path.
var shortPaths = strings.NewReplacer("spec.template.spec.", "pod.", "spec.template.metadata.", "pod.metadata.")

func withShortPaths(c diff.Change) diff.Change {
	if strings.HasPrefix(c.Name, "Deployment ") {
		c.Path = shortPaths.Replace(c.Path)
	}
	return c
}

func fits(line string) bool { return len(line) <= room }

// valueLines prints one change of a thing, or the content of a thing that is new.
func (r *renderer) valueLines(c diff.Change) []string {
	lead := valueIndent + finding.OneLine(c.Path) + ":"
	oldText, wasText := c.Old.(string)
	newText, isText := c.New.(string)
	switch {
	case c.Path == "" && c.New == nil:
		return nil
	case c.Path == "":
		return r.essentialsFirst(withoutIdentity(values.Change{New: c.New}.Parts()))
	case c.Words != "":
		return r.words(lead, c.Words)
	case c.Old == nil:
		return r.essentialsFirst([]values.Change{{Path: c.Path, New: c.New}})
	case c.New == nil:
		return []string{r.shortened(valueIndent + "- " + strings.TrimPrefix(lead, valueIndent) + " " + spell(c.Old))}
	case wasText && isText && strings.Contains(oldText+newText, "\n"):
		return append([]string{lead}, r.changedLines(oldText, newText)...)
	}
	if line := lead + " " + spell(c.Old) + " -> " + spell(c.New); fits(line) {
		return []string{line}
	}
	return []string{lead, valueIndent + "     " + spell(c.Old), valueIndent + "  -> " + spell(c.New)}
}

func spell(v values.Value) string { return finding.OneLine(values.Spell(v)) }

func (r *renderer) words(lead, words string) []string {
	if line := lead + " " + finding.OneLine(words); fits(line) {
		return []string{line}
	}
	const mostLines = 2
	return append([]string{lead}, r.cut(wrapped(valueIndent+"  ", words), mostLines, valueIndent+"  ")...)
}

// shortened cuts a line that is too long, unless the report is verbose.
func (r *renderer) shortened(line string) string {
	if r.verbose || fits(line) {
		return line
	}
	r.hasCut = true
	return output.Shorten(line, room)
}

// changedLines shows how a text of several lines changes.
func (r *renderer) changedLines(was, now string) (out []string) {
	lines := strings.Split(udiff.Unified("old", "new", was+"\n", now+"\n"), "\n")
	for _, line := range lines[2:] {
		if strings.HasPrefix(line, "+") || strings.HasPrefix(line, "-") {
			out = append(out, r.shortened(valueIndent+"  "+line[:1]+" "+finding.OneLine(line[1:])))
		}
	}
	return out
}

// withoutIdentity drops what a new thing's title says already.
func withoutIdentity(parts []values.Change) []values.Change {
	return slices.DeleteFunc(parts, func(c values.Change) bool {
		metadata, _ := c.New.(values.Map)
		onlyNames := c.Path == "metadata" && len(metadata) == 1 && metadata["name"] != nil
		return onlyNames || slices.Contains([]string{"kind", "name", "generateName"}, c.Path)
	})
}

// essentials are what a reviewer looks for first in something new.
var essentials = []string{"image", "securityContext", "serviceAccountName", "host", "command", "rules", "roleRef"}

func (r *renderer) essentialsFirst(added []values.Change) []string {
	var first, rest []string
	for _, c := range splitToFit(added) {
		line := addedLine(c)
		if _, isText := c.New.(string); isText && strings.Contains(line, `\n`) {
			line = r.shortened(line)
		}
		if slices.ContainsFunc(essentials, func(word string) bool { return strings.Contains(line, word) }) {
			first = append(first, line)
		} else {
			rest = append(rest, line)
		}
	}
	return append(first, rest...)
}

func addedLine(c values.Change) string {
	return valueIndent + "+ " + finding.OneLine(c.Path) + ": " + spell(c.New)
}

// splitToFit takes added values apart until each fits a line, or is a scalar.
func splitToFit(added []values.Change) (out []values.Change) {
	for _, c := range added {
		if parts := c.Parts(); len(parts) > 0 && !fits(addedLine(c)) {
			out = append(out, splitToFit(parts)...)
		} else {
			out = append(out, c)
		}
	}
	return out
}
