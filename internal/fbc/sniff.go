package fbc

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/manifest/tree"
)

// namesSchema matches the key that each document of a catalog or a template has.
var namesSchema = regexp.MustCompile(
	`[sS]chema"?\s*:\s*["']?olm\.(package|channel|bundle|deprecations|template|semver)`)

// IsCatalog reports whether a file, or any YAML or JSON file in a folder, is that of a catalog or a template. The
// catalog need not be valid.
func IsCatalog(name string) (is bool) {
	if !tree.IsDir(os.DirFS(name), ".") {
		return namesAnySchema(name)
	}
	// What cannot be read is no catalog.
	_ = fs.WalkDir(os.DirFS(name), ".", func(file string, e fs.DirEntry, err error) error {
		switch {
		case err == nil && e.IsDir() && file != "." && strings.HasPrefix(e.Name(), "."):
			return fs.SkipDir
		case tree.IsYAML(file) && namesAnySchema(filepath.Join(name, file)):
			is = true
			return fs.SkipAll
		}
		return nil
	})
	return is
}

// Outline is what a first look at a folder or a file shows. It needs no registry.
type Outline struct {
	// IsReadable is set if opm can read every file. The documents need not make a valid catalog.
	IsReadable bool
	// Declared names the packages that have an olm.package document. Repeats is set if one has several.
	Declared sets.Set[string]
	Repeats  bool
	// HasTemplates is set if there is a catalog template. A template's packages are not among Declared.
	HasTemplates bool
}

// Survey returns the outline of a folder or a file, which may be absent.
func Survey(ctx context.Context, name string) Outline {
	c, only, err := newCatalog(name)
	if err != nil {
		return Outline{}
	}
	templateFiles, err := c.survey(ctx, only, nil)
	outline := Outline{IsReadable: err == nil, Declared: sets.New[string](), HasTemplates: len(templateFiles) > 0}
	for _, p := range c.Packages {
		if p.isDeclared {
			outline.Declared.Insert(p.Name)
		}
		outline.Repeats = outline.Repeats || p.isRepeated
	}
	return outline
}

func namesAnySchema(file string) bool {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return false
	}
	f, err := os.Open(file)
	if err != nil {
		return false
	}
	defer func() { _ = f.Close() }() // only read
	// In YAML the schema is a document's last key, so it may stand anywhere.
	const overlap = 256
	var window []byte
	for chunk, read := make([]byte, 64<<10), 0; read <= maxFile && err == nil; read += len(chunk) {
		var n int
		n, err = io.ReadFull(f, chunk)
		// Without its zeros, a file in UTF-16 matches too. Reading it then names its encoding as the fault.
		window = append(window[max(0, len(window)-overlap):], bytes.ReplaceAll(chunk[:n], []byte{0}, nil)...)
		if bytes.Contains(window, []byte("olm.")) && namesSchema.Match(window) {
			return true
		}
	}
	return false
}

// readStart returns as much of a file as one document may take, or what could be read of that.
func readStart(file string) []byte {
	f, err := os.Open(file)
	if err != nil {
		return nil
	}
	defer func() { _ = f.Close() }()                       // only read
	start, _ := io.ReadAll(io.LimitReader(f, maxDocument)) // opm's reader reports an error
	return start
}
