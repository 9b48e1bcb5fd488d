package graph

import (
	"fmt"
	"iter"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
)

// Choice is how an OLM picks the next release in a channel.
type Choice struct {
	// Candidates holds the entries that the OLM may install, the one it likes best first.
	Candidates []*Entry
	// WeighsInstalled is set if the installed release competes with its successors.
	WeighsInstalled bool
	// WhyNot says why the OLM passes over an entry, which it calls "that".
	WhyNot func(*Entry) string
}

// OLM is an OLM's name, and its rule for the next release.
type OLM struct {
	Name   string
	Choose func(*Channel) Choice
}

// next returns the best candidate that follows each release, if that is another release. Its time grows with the number
// of entries and edges, also if every entry has a skipRange over all earlier ones.
func (c Choice) next(from []*Release) map[*Release]*Entry {
	byName := map[string]*Release{}
	for _, r := range from {
		byName[r.Name] = r
	}
	versioned := withVersions(slices.SortedFunc(slices.Values(from), (*Release).Compare))
	open := newCursor(len(versioned))

	best := map[*Release]*Entry{}
	offer := func(r *Release, e *Entry) {
		if r != nil && best[r] == nil {
			best[r] = e
		}
	}
	for _, e := range c.Candidates {
		if c.WeighsInstalled {
			offer(byName[e.Name], e)
		}
		for _, name := range e.Named() {
			offer(byName[name], e)
		}
		for _, s := range spansOf(e.SkipRange, versioned) {
			for i := open.from(s.from); i < s.to; i = open.from(i) {
				offer(versioned[i], e)
				open.close(i)
			}
		}
	}
	maps.DeleteFunc(best, func(r *Release, e *Entry) bool { return r.Name == e.Name })
	return best
}

// cursor finds the next open index of a list, passing each closed one about once.
type cursor []int

func newCursor(n int) cursor {
	c := make(cursor, n+1)
	for i := range c {
		c[i] = i
	}
	return c
}

func (c cursor) close(i int) { c[i] = i + 1 }

func (c cursor) from(i int) int {
	for c[i] != i {
		c[i] = c[c[i]]
		i = c[i]
	}
	return i
}

// Ways holds the way that one OLM takes from each release of a channel.
type Ways struct {
	*Channel
	OLM string
	// Head is nil if the channel has none.
	Head *Entry
	// From holds the releases that a way starts from, lowest first.
	From []*Release
	// Next has no entry for a release on which the OLM stays.
	Next map[*Release]*Entry

	choice Choice
	byName map[string]*Release
	before map[*Release][]*Release
	ends   map[*Release]*Release
}

// Ways follows the channel from each of its releases, and from the given releases outside it.
func (c *Channel) Ways(olm OLM, outsiders ...*Release) *Ways {
	w := &Ways{Channel: c, OLM: olm.Name, Head: c.Head()}
	w.From = slices.SortedFunc(slices.Values(append(c.Releases(), outsiders...)), (*Release).Compare)
	w.choice = olm.Choose(c)
	w.Next = w.choice.next(w.From)
	w.before = map[*Release][]*Release{}
	w.ends = map[*Release]*Release{}
	w.byName = map[string]*Release{}
	for _, r := range w.From {
		w.byName[r.Name] = r
		if next := w.Next[r]; next != nil && !w.isHead(r) {
			w.before[next.Release] = append(w.before[next.Release], r)
		}
	}
	for _, end := range w.From {
		if w.isHead(end) || w.Next[end] == nil {
			for r := range w.Through(end) {
				w.ends[r] = end
			}
		}
	}
	return w
}

// NextFrom returns the entry that the OLM takes from each of some releases outside the channel.
func (w *Ways) NextFrom(outsiders []*Release) map[*Release]*Entry { return w.choice.next(outsiders) }

// Named returns the release of a name among From, or nil.
func (w *Ways) Named(name string) *Release { return w.byName[name] }

func (w *Ways) isHead(r *Release) bool { return w.Head != nil && r == w.Head.Release }

// End returns where the way from a release stops or meets the head. It returns nil for a way that goes in a circle.
func (w *Ways) End(r *Release) *Release { return w.ends[r] }

// ReachesHead reports whether the way from a release leads to the head, if every step on it succeeds.
func (w *Ways) ReachesHead(r *Release) bool { return w.isHead(w.End(r)) }

// Before returns the releases from which the OLM goes straight to one.
func (w *Ways) Before(r *Release) []*Release { return w.before[r] }

// Through yields a release, and then those whose way leads to it, the nearest first.
func (w *Ways) Through(r *Release) iter.Seq[*Release] {
	return func(yield func(*Release) bool) {
		queue := []*Release{r}
		for i := 0; i < len(queue) && yield(queue[i]); i++ {
			for _, earlier := range w.before[queue[i]] {
				if earlier != r {
					queue = append(queue, earlier)
				}
			}
		}
	}
}

// Way returns a release and those that the OLM installs after it, each once.
func (w *Ways) Way(r *Release) []*Release {
	way := []*Release{r}
	seen := sets.New(r)
	for next := w.Next[r]; next != nil && !seen.Has(next.Release); next = w.Next[next.Release] {
		seen.Insert(next.Release)
		way = append(way, next.Release)
	}
	return way
}

// WhyStays says why the OLM installs nothing after a release.
func (w *Ways) WhyStays(r *Release) string {
	var followers []string
	var highest *Entry
	for _, e := range w.Entries {
		if e.Name == r.Name || !e.Follows(r) {
			continue
		}
		followers = append(followers, e.Name)
		if highest == nil || e.Compare(highest.Release) > 0 {
			highest = e
		}
	}
	switch {
	case highest == nil:
		return "no entry replaces or skips it"
	case w.choice.WeighsInstalled && highest.Compare(r) < 0:
		return "only lower versions follow it: " + finding.Some(followers)
	case len(followers) == 1:
		return fmt.Sprintf("only %s follows it, and %s", highest.Name, w.choice.WhyNot(highest))
	}
	return fmt.Sprintf("OLM passes over all releases that follow it. The highest is %s, and %s",
		highest.Name, w.choice.WhyNot(highest))
}
