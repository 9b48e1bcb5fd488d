package finding

import "slices"

// Result is what a run of check or verify has found.
type Result struct {
	Entries []Entry
	// Scope says what the run looked at, if that is less than its arguments.
	Scope string
	// Since is set if only what is new since a commit is reported. It names that commit.
	Since string
	// Unrelated holds the files that have changed since then, and are in no bundle or catalog.
	Unrelated []string
	// Published names the tags and commits that upgrades were checked from.
	Published []string
	// UnmatchedGlob is one that should name the release before, and matches no earlier tag.
	UnmatchedGlob string
	// Excluded counts the bundles and catalogs that the config file leaves out.
	Excluded int
}

// All returns the findings of all entries.
func (r Result) All() []Problem {
	var out []Problem
	for _, b := range r.Entries {
		out = append(out, b.Findings...)
	}
	return out
}

// Incomplete reports whether some of the work could not be done.
func (r Result) Incomplete() bool {
	return slices.ContainsFunc(r.All(), func(f Problem) bool { return f.Check == CannotRun })
}

// Entry holds the findings for one bundle, one package of a catalog or one installed operator.
type Entry struct {
	Path string
	// Subject names the release, if the bundle could be read.
	Subject  Subject
	Findings []Problem
	// Upgrades counts the steps that were judged, and Unseen those that were not, because files are unknown.
	Upgrades, Unseen int
	// Verdict is set if the OLM refuses many bundles.
	Verdict *Verdict
	// Counts is set for an operator on a cluster.
	Counts *Counts
	// IsRest is set on the findings that are about no bundle.
	IsRest bool
	// IsPackage is set on the findings of a catalog's package.
	IsPackage bool
}

// Verdict says whether an OLM installs a bundle.
type Verdict struct {
	OLM      string   `json:"olm"`
	Installs Installs `json:"installs"`
	Why      string   `json:"why,omitempty"`
}

// Installs is the answer of a Verdict.
type Installs string

// The answers.
const (
	Yes      Installs = "yes"
	WithGate Installs = "only with a gate"
	No       Installs = "no"
)

// Counts counts an operator's objects. Missing counts the objects that lack a value, or have another.
type Counts struct {
	Objects  int `json:"objects"`
	Labelled int `json:"labelled"`
	Missing  int `json:"missing"`
}

// Failed returns the result for a bundle that could not be looked at.
func Failed(path string, err error) Entry {
	return Entry{Path: path, Findings: FromError(CannotRun, path, err)}
}

// FromError turns each problem in err into a finding. An error that has no place is put at file.
func FromError(check *Check, file string, err error) (out []Problem) {
	Each(err, func(p *Problem) {
		out = append(out, Problem{Check: check, Pos: p.Pos, What: p.What, Fix: p.Fix, Kind: p.Kind})
	})
	if err != nil && len(out) == 0 {
		out = append(out, check.At(Pos{File: file}, "correct that, and run the command again", "%v", err))
	}
	return out
}
