package relabel

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"strings"
	"text/template"

	"github.com/operator-framework/operator-registry/alpha/action/migrations"
	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/rewrite"
	"github.com/olmlabel/olmlabel/internal/rewrite/fsedit"
	"github.com/olmlabel/olmlabel/internal/rewrite/lock"
	"github.com/olmlabel/olmlabel/internal/source"
)

// Renderer collects the entries of expanded bundles, to print them as opm does.
type Renderer struct {
	template   *template.Template
	migrations *migrations.Migrations
	write      declcfg.WriteFunc
	spool      *spool
	entries    []printed
}

// printed is an entry's text, and what opm orders entries by.
type printed struct {
	pkg, name string
	text      io.Reader
}

// NewRenderer returns a Renderer for n bundles. The caller must close it. The template and the level are opm's, and may
// be empty. The format is json or yaml.
func NewRenderer(imageTemplate, level, format string, n int) (r *Renderer, err error) {
	r = &Renderer{entries: make([]printed, n), write: declcfg.WriteJSON}
	if format == "yaml" {
		r.write = declcfg.WriteYAML
	}
	r.migrations, err = migrations.NewMigrations(cmp.Or(level, migrations.NoMigrations))
	if err != nil {
		return nil, finding.Errorf(finding.Pos{File: "--migrate-level"},
			"use none, bundle-object-to-csv-metadata or all", "%v", err)
	}
	r.template, err = template.New("").Parse(imageTemplate)
	if err == nil {
		_, err = r.imageOf(label.AnyRelease)
	}
	if err != nil {
		return nil, finding.Errorf(finding.Pos{File: "--image-ref-template"},
			"use {{.Package}}, {{.Name}} and {{.Version}}", "%v", err)
	}
	r.spool, err = newSpool()
	return r, err
}

// Close removes the temporary file that holds the entries.
func (r *Renderer) Close() { r.spool.close() }

func (r *Renderer) imageOf(release label.Release) (string, error) {
	var out strings.Builder
	if r.template.Tree == nil { // it is empty
		return "", nil
	}
	err := r.template.Execute(&out, release.ForNames())
	return out.String(), err
}

// Add renders bundle i. Different bundles may be added at the same time.
func (r *Renderer) Add(i int, src *source.Source, result *rewrite.Result) (warnings []finding.Problem, err error) {
	// An image that lacks the labels is not the entry's.
	image := src.Reference()
	if image == "" || slices.ContainsFunc(result.Changes(), func(c fsedit.Change) bool { return c.Path != lock.Path }) {
		image, err = r.imageOf(src.Release)
		if err != nil {
			return nil, err
		}
	}
	entry, err := render(result, image)
	if err != nil {
		return nil, err
	}
	r.entries[i], err = r.print(entry)
	if image == "" {
		warnings = []finding.Problem{EntryWithoutImage.At(finding.Pos{File: src.Tree.Name},
			`push the result with "olmlabel expand --push", and render that or name it with --image-ref-template`,
			"the entry has no image, and from inlined objects OLM installs the RBAC without labels")}
	}
	return warnings, err
}

func (r *Renderer) print(entry declcfg.Bundle) (printed, error) {
	config := declcfg.DeclarativeConfig{Bundles: []declcfg.Bundle{entry}}
	if err := r.migrations.Migrate(&config); err != nil {
		return printed{}, err
	}
	var text bytes.Buffer
	if err := r.write(config, &text); err != nil {
		return printed{}, err
	}
	stored, err := r.spool.add(text.Bytes())
	return printed{pkg: entry.Package, name: entry.Name, text: stored}, err
}

// Write prints all entries, in opm's order.
func (r *Renderer) Write(w io.Writer) error {
	slices.SortStableFunc(r.entries, func(a, b printed) int {
		return cmp.Or(cmp.Compare(a.pkg, b.pkg), cmp.Compare(a.name, b.name))
	})
	for _, entry := range r.entries {
		if _, err := io.Copy(w, entry.text); err != nil {
			return err
		}
	}
	return nil
}
