package check

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/fbc"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/forecast"
	"github.com/olmlabel/olmlabel/internal/lineage"
	"github.com/olmlabel/olmlabel/internal/manifest/crd"
	"github.com/olmlabel/olmlabel/internal/source"
	"github.com/olmlabel/olmlabel/internal/source/batch"
	"github.com/olmlabel/olmlabel/internal/source/image"
)

// Request holds the settings that all bundles and catalogs of a run share.
type Request struct {
	Registry *image.Client
	Inputs   config.Inputs
	// Require lists the keys that every object must have, besides those of the config file.
	Require []string
	// Previous names what came before: bundles, trees or catalogs.
	Previous []string
	// Since names the git commit before whose changes nothing is reported.
	Since string
	// Portable says whether the bundle is for a public catalog. If it is nil, the config file says.
	Portable *bool
	// Packages makes the argument a catalog, and has the bundles checked that new installs of these would get.
	Packages []string
	// Bundles and Pull say where the contents of a catalog's bundles come from. See lineage.Reader.
	Bundles string
	Pull    bool
	// Progress may be nil.
	Progress io.Writer

	reader   *lineage.Reader
	previous previous
	crds     *crd.Cache
}

// Run checks what the arguments name. With an error, it has checked nothing.
func (r *Request) Run(ctx context.Context, args []string) (report finding.Result, err error) {
	r.crds = &crd.Cache{Outlines: true}
	r.reader = &lineage.Reader{
		Registry: r.Registry, Inputs: r.Inputs, Bundles: r.Bundles, Pull: r.Pull, Progress: r.Progress, CRDs: r.crds,
	}
	if err := errors.Join(r.validateFlags(args), r.readPrevious(ctx)); err != nil {
		return report, err
	}
	if r.Since != "" {
		return r.runSince(ctx, args)
	}
	if len(r.Packages) > 0 {
		report.Entries = r.checkCatalog(ctx, args[0], r.Packages)
		return report, nil
	}
	var bundles []source.Ref
	var ofCatalogs []finding.Entry
	for _, ref := range source.Find(args) {
		if lineage.IsCatalog(ref) {
			ofCatalogs = append(ofCatalogs, r.checkCatalog(ctx, ref.Name, nil)...)
		} else {
			bundles = append(bundles, ref)
		}
	}
	if len(ofCatalogs) == 0 && (r.Bundles != "" || r.Pull) && !r.previous.hasCatalog {
		return report, finding.Errorf(finding.Pos{File: args[0]}, "leave out --bundles and --pull, or give a catalog",
			"--bundles and --pull are for a catalog, and this argument is not a catalog")
	}
	// One bundle alone has no upgrade, and outlines take time.
	if len(ofCatalogs)+len(r.Previous) == 0 && len(bundles) == 1 {
		r.crds.Outlines = false
	}
	report.Entries = append(r.checkBundles(ctx, bundles), ofCatalogs...)
	return report, nil
}

func (r *Request) validateFlags(args []string) error {
	var errs []error
	for _, key := range r.Require {
		errs = append(errs, label.CheckKey(finding.Pos{File: "--require"}, key))
	}
	if len(r.Packages) > 0 && len(args) > 1 {
		errs = append(errs,
			finding.Errorf(finding.Pos{File: "--package"}, "give one catalog's folder", "there are %d arguments", len(args)))
	}
	if r.Since != "" && len(r.Previous)+len(r.Packages) > 0 {
		errs = append(errs, finding.Errorf(finding.Pos{File: "--since"},
			"leave out --previous and --package: git tells what came before, and what changed",
			"cannot be combined with --previous or --package"))
	}
	return errors.Join(errs...)
}

// checkBundles returns each bundle's findings, with those of the steps into it and of its package's graph.
func (r *Request) checkBundles(ctx context.Context, refs []source.Ref) []finding.Entry {
	results := r.checkEach(ctx, refs)
	var rest []finding.Problem
	if r.crds.Outlines {
		rest = r.checkHistories(results)
	}
	return append(r.reportsOf(results), r.restOf(refs, slices.Concat(rest, catalogsWithin(refs)))...)
}

func (r *Request) checkEach(ctx context.Context, refs []source.Ref) (results []*result) {
	batch.Run(len(refs), r.Progress,
		func(i int) *result { return r.check(ctx, refs[i]) },
		func(res *result) { results = append(results, res) })
	return results
}

func (r *Request) reportsOf(results []*result) (out []finding.Entry) {
	for _, res := range results {
		slices.SortStableFunc(res.found, byPlace)
		found := slices.Clone(res.ref.PassedOver)
		for _, f := range res.found {
			found = append(found, f.About(res.subject))
		}
		found = res.checks.Judged(found)
		out = append(out, finding.Entry{
			Path:     res.ref.Name,
			Subject:  res.subject,
			Findings: found,
			Upgrades: res.upgrades,
			Unseen:   res.unseen,
			Verdict:  verdictOf(res),
		})
	}
	return out
}

// restOf returns the findings that are about no bundle of the run.
func (r *Request) restOf(refs []source.Ref, found []finding.Problem) []finding.Entry {
	found = r.Inputs.Check(config.Settings{}).Judged(found)
	if len(found) == 0 {
		return nil
	}
	return []finding.Entry{{Path: cmp.Or(refs[0].Root, refs[0].Name), Findings: found, IsRest: true}}
}

// catalogsWithin tells of the catalogs beside a tree's bundles, which only an argument of their own gets checked.
func catalogsWithin(refs []source.Ref) (out []finding.Problem) {
	holdsBundles := map[string]sets.Set[string]{}
	for _, ref := range refs {
		if rel, err := filepath.Rel(ref.Root, ref.Name); err == nil && ref.Root != "" {
			if holdsBundles[ref.Root] == nil {
				holdsBundles[ref.Root] = sets.New(forecast.Templates, "vendor")
			}
			top, _, _ := strings.Cut(filepath.ToSlash(rel), "/")
			holdsBundles[ref.Root].Insert(top)
		}
	}
	for _, root := range slices.Sorted(maps.Keys(holdsBundles)) {
		entries, _ := os.ReadDir(root) // the walk has read it
		for _, e := range entries {
			dir := filepath.Join(root, e.Name())
			if e.IsDir() && !strings.HasPrefix(e.Name(), ".") && !holdsBundles[root].Has(e.Name()) && fbc.IsCatalog(dir) {
				out = append(out, source.PassedOver.At(finding.Pos{File: dir}, "name each catalog as an argument, if you mean it",
					"passed over: this folder holds a catalog"))
			}
		}
	}
	return out
}
