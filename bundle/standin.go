package bundle

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/standin"
	"github.com/olmlabel/olmlabel/internal/tree"
)

type standIn struct {
	file     string
	manifest standin.Object
}

func (b *Bundle) fileNames() map[string]bool {
	names := map[string]bool{}
	for file := range b.tree.Files {
		if !b.oldStandIns[file] {
			names[strings.ToLower(file)] = true
		}
	}
	for _, file := range b.tree.Skipped {
		names[strings.ToLower(file)] = true
	}
	return names
}

var unsafeInFileName = regexp.MustCompile(`[^a-z0-9.-]+`)

// kindOrder is the order in which OLM creates each account's objects. OLM applies a bundle's files in
// name order, so stand-ins are numbered to match: an installer with limited rights can bind only a role
// that exists, and the order decides which Roles OLM copies (see warnOfEarlyCopies).
var kindOrder = []string{"ServiceAccount", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding", "Service"}

// standInFile returns a name that no other file has, in any letter case. It holds neither version nor
// hash, so that it stays the same from release to release.
func (p *planner) standInFile(kind, slug string) string {
	slug = unsafeInFileName.ReplaceAllString(strings.ToLower(slug), "-")
	stem := fmt.Sprintf("%s/%s%.80s_%d-%s", tree.Manifests, manifest.StandInPrefix, slug, slices.Index(kindOrder, kind)+1, strings.ToLower(kind))
	file := stem + ".yaml"
	for p.taken[file] {
		p.repeats[stem]++
		file = fmt.Sprintf("%s_%d.yaml", stem, p.repeats[stem]+1)
	}
	p.taken[file] = true
	return file
}
