package plan

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/olm"
)

// fileNames hands out the names of stand-ins.
type fileNames struct {
	// taken holds the names in use, in lower case. repeats counts the uses of each stem.
	taken   map[string]bool
	repeats map[string]int
}

// nameFiles gives each stand-in its file. A copy shows that of its original.
func (p *Plan) nameFiles() {
	names := newFileNames(p.Snapshot)
	files := map[*olm.Object]string{}
	for _, o := range p.Objects {
		switch o.Delivery {
		case ByStandIn:
			o.File = names.next(o.Kind, o.StandIn.Subject)
		case Inherited:
			o.File = files[o.CopyOf]
		}
		files[o.Object] = o.File
	}
}

func newFileNames(b *manifest.Snapshot) *fileNames {
	files := maps.Clone(b.Tree.Files)
	for _, m := range b.Generated() {
		delete(files, m.File)
	}
	n := &fileNames{map[string]bool{}, map[string]int{}}
	for _, file := range slices.AppendSeq(slices.Clone(b.Tree.Skipped), maps.Keys(files)) {
		n.taken[strings.ToLower(file)] = true
	}
	return n
}

var unsafeInFileName = regexp.MustCompile(`[^a-z0-9.-]+`)

// kindOrder is the order in which OLM creates each account's objects. OLM applies a bundle's files in
// name order, so stand-ins are numbered to match: an installer with limited rights can bind only a role
// that exists, and the order decides which Roles OLM copies.
var kindOrder = []string{"ServiceAccount", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding", "Service"}

// next returns a name that no other file has, in any letter case. It holds neither version nor
// hash, so that it stays the same from release to release.
func (n *fileNames) next(kind, subject string) string {
	subject = unsafeInFileName.ReplaceAllString(strings.ToLower(subject), "-")
	stem := fmt.Sprintf("%s/%s%.80s_%d-%s",
		tree.Manifests, manifest.StandInPrefix, subject, slices.Index(kindOrder, kind)+1, strings.ToLower(kind))
	file := stem + ".yaml"
	for n.taken[file] {
		n.repeats[stem]++
		file = fmt.Sprintf("%s_%d.yaml", stem, n.repeats[stem]+1)
	}
	n.taken[file] = true
	return file
}
