package check

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/olmlabel/olmlabel/internal/diff"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/rules/install"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
	"github.com/olmlabel/olmlabel/internal/rules/upgrade"
)

// Review is what a release changes, with what check says of it.
type Review struct {
	*diff.Diff
	// Problems are about the upgrade, and Unchecked about what of it could not be read.
	Problems, Unchecked []finding.Problem
	// Faults are about the new bundle alone: the errors that keep it from being installed, and the other errors and
	// warnings that the earlier release did not have.
	Faults []finding.Problem
	// Risks deserve a second look.
	Risks []finding.Problem
}

// Breaks reports whether the upgrade can fail, even if the config file accepts that.
func (r *Review) Breaks() bool {
	return slices.ContainsFunc(r.Problems, func(f finding.Problem) bool {
		return f.Level() != finding.Note || f.IsAccepted
	})
}

// Reviews is the result of diff.
type Reviews struct {
	finding.Result
	All []*Review
	// Alone holds the bundles that have no earlier release, each with the findings that say why.
	Alone []finding.Entry
}

// Review compares each bundle whose files have changed with the release before it. Without Since, that is the one
// bundle that the argument names. With an error, it still returns the others.
func (r *Request) Review(ctx context.Context, args []string) (reviews Reviews, err error) {
	err = r.withStates(ctx, args, func(now, before *history.State) error {
		if before == nil && len(now.Bundles) > 1 {
			return finding.Errorf(finding.Pos{File: args[0]},
				"name one of them, such as "+now.Bundles[len(now.Bundles)-1].Path(),
				"the folder holds %d bundles", len(now.Bundles))
		}
		if before == nil && len(now.Bundles) == 0 {
			return finding.Errorf(finding.Pos{File: args[0]}, "name the new release's bundle, and do not exclude it",
				"this is a catalog, or is left out by check.exclude")
		}
		now.Catalogs = nil
		if before != nil {
			before.Catalogs = nil
		}
		run := judge(now, before)
		reviews.Result = run.result()
		var errs []error
		for _, b := range run.bundles {
			if run.unchanged(b.release) == nil {
				errs = append(errs, reviews.add(b))
			}
		}
		for _, review := range reviews.All {
			run.placeInFolders(review.Risks)
		}
		return errors.Join(errs...)
	})
	return reviews, err
}

func (reviews *Reviews) add(b *bundle) error {
	if b.pkg == nil || b.pkg.Err != nil {
		return cmp.Or(b.release.Err, cmp.Or(b.pkg, &history.Package{}).Err)
	}
	earlier := b.pkg.Predecessor(b.release)
	if earlier == nil {
		reviews.Alone = append(reviews.Alone, b.Entry)
		return nil
	}
	d, err := diff.Between(earlier, b.release)
	if err != nil {
		return err
	}
	review := &Review{Diff: d}
	for _, f := range rule.Diffs.Run(d) {
		review.Risks = append(review.Risks, b.release.Checks.Judged([]finding.Problem{f.About(b.Subject)})...)
	}
	old := sync.OnceValue(func() []finding.Problem { return findingsInEarlier(earlier) })
	for _, f := range b.Findings {
		switch {
		case f.Check.IsOnRequest || f.Check.Family == finding.OfLabels || f.Check.Family == finding.OfCatalog:
			continue
		case f.Check == upgrade.FormerUnread:
			review.Unchecked = append(review.Unchecked, f)
		case f.Subject.Earlier != "" || (f.Check.Family == finding.OfUpgrade && f.Level() == finding.Note):
			review.Problems = append(review.Problems, f)
		case install.Blocks(f) || (f.Level() != finding.Note && len(subtract([]finding.Problem{f}, old(), inAnyRelease)) > 0):
			review.Faults = append(review.Faults, f)
		}
	}
	reviews.All = append(reviews.All, review)
	return nil
}
