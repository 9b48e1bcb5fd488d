package catalog

import (
	"bufio"
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// A whole public catalog, rendered with inlined objects, has some hundred megabytes, and its largest entry about ten.
const (
	maxFile     = 2 << 30
	maxDocument = 64 << 20
	// maxParts bounds the packages, channels, entries and bundles, and so the memory of the graph and its findings.
	maxParts = 150_000
	// filesAtOnce bounds the memory on a large machine: opm takes up to 250 MB for the densest document allowed.
	filesAtOnce = 3
)

// extent measures a text in the two ways that the limits do.
type extent struct{ bytes, density int }

// boundedFS ends the reading of a file, or of one document, that is over its limit. Each file has one reader.
type boundedFS struct {
	fs.FS
	disk tree.Disk
	dir  string
	// isWanted is false for the files that are to seem empty.
	isWanted func(name string) bool

	mu    sync.Mutex
	files map[string]*surveyed
}

func (b *boundedFS) file(name string) *surveyed {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.files == nil {
		b.files = map[string]*surveyed{}
	}
	if b.files[name] == nil {
		b.files[name] = &surveyed{lines: linesOf(b.disk, tree.Join(b.dir, name)), packages: sets.New[string]()}
	}
	return b.files[name]
}

func (b *boundedFS) Stat(name string) (fs.FileInfo, error) { return fs.Stat(b.FS, name) }

func (b *boundedFS) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(b.FS, name) }

func (b *boundedFS) Open(name string) (fs.File, error) {
	if path.Base(name) != indexIgnore && !b.isWanted(name) {
		return tree.Files{"empty": {}}.Open("empty")
	}
	info, err := fs.Stat(b.FS, name)
	switch {
	case err != nil || info.IsDir():
		return b.FS.Open(name)
	case !info.Mode().IsRegular():
		return nil, b.file(name).refuse("this is not a regular file")
	case info.Size() > maxFile:
		return nil, b.file(name).refuse(fmt.Sprintf("the file is over the limit of %d GiB", maxFile>>30))
	}
	if why := b.aliasFault(name); why != "" {
		return nil, b.file(name).refuse(why)
	}
	f, err := b.FS.Open(name)
	return &boundedFile{f, b.file(name)}, err
}

func (s *surveyed) refuse(what string) error {
	s.err = finding.Errorf(finding.Pos{File: s.lines.file},
		"move the file out of the catalog, or list it in .indexignore", "%s", what)
	return s.err
}

type boundedFile struct {
	fs.File
	*surveyed
}

func (f *boundedFile) Read(p []byte) (int, error) {
	if f.pending.bytes > maxDocument {
		return 0, f.refuse(fmt.Sprintf("a document is too large: it is over the limit of %d MiB", maxDocument>>20))
	}
	if f.pending.density > yamledit.MaxDensity {
		return 0, f.refuse(fmt.Sprintf("a document is too large: it is over the limit of %d keys and items, "+
			"counted as the characters : , - ? [ and {", yamledit.MaxDensity))
	}
	// A reader that asks for much at once must not get past a limit with that.
	n, err := f.File.Read(p[:min(len(p), 64<<10)])
	f.pending.bytes += n
	f.pending.density += yamledit.Density(p[:n])
	return n, err
}

var (
	anchor = regexp.MustCompile(`&([\w-]+)`)
	alias  = regexp.MustCompile(`\*([\w-]+)`)
)

// aliasFault says why a file's YAML aliases cannot be expanded, or returns "". opm would copy a long text for each.
func (b *boundedFS) aliasFault(name string) string {
	f, err := b.FS.Open(name)
	if err != nil {
		return "" // opening it again reports that
	}
	defer func() { _ = f.Close() }() // only read
	documents := bufio.NewScanner(f)
	documents.Buffer(nil, maxDocument)
	documents.Split(splitDocuments)
	for documents.Scan() {
		// A stream of JSON values is one part here, and has no aliases.
		if text := documents.Bytes(); !usesAlias(text) || len(yamledit.Split(text)) > 1 {
			continue
		}
		var why string
		_, err := yamledit.Parse(name, documents.Bytes())
		finding.Each(err, func(p *finding.Problem) { why = p.What })
		if why != "" {
			return why
		}
	}
	return ""
}

// splitDocuments is a bufio.SplitFunc.
func splitDocuments(data []byte, atEOF bool) (advance int, document []byte, err error) {
	if end := bytes.Index(data, []byte("\n---")); end >= 0 {
		return end + 1, data[:end+1], nil
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}

// usesAlias is true for few documents, so that the others are parsed only once.
func usesAlias(document []byte) bool {
	anchors := sets.New[string]()
	for _, match := range anchor.FindAllSubmatch(document, -1) {
		anchors.Insert(string(match[1]))
	}
	return len(anchors) > 0 && slices.ContainsFunc(alias.FindAllSubmatch(document, -1), func(match [][]byte) bool {
		return anchors.Has(string(match[1]))
	})
}
