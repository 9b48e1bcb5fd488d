package graph

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

func TestARangeIsTriedOnlyAtItsBounds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	version := func() string {
		return fmt.Sprintf("%d.%d.%d%s", random.IntN(3), random.IntN(3), random.IntN(3), pick("", "", "-rc.1", "-x.1", "+2"))
	}
	comparison := func() string {
		return pick(">", ">=", "<", "<=", "", "!=", ">= ") + pick(version(), version(), "1.x", "1.1.x", "0.x.x", "2.0.x")
	}
	var releases []*Release
	for i := range 150 {
		releases = append(releases, NewRelease(fmt.Sprint(i), version(), "", nil))
	}
	slices.SortFunc(releases, (*Release).Compare)
	for range 3000 {
		text := comparison() + pick("", " "+comparison(), " || "+comparison(), " "+comparison()+" || "+comparison())
		inRange, err := ParseRange(text)
		if err != nil {
			continue
		}
		var got []*Release
		for _, s := range spansOf(text, releases) {
			got = append(got, releases[s.from:s.to]...)
		}
		want := slices.DeleteFunc(slices.Clone(releases), func(r *Release) bool { return !inRange(*r.Version) })
		testutil.Same(t, text, NamesOf(want), NamesOf(got))
	}
}

func TestARangeThatWouldPanicIsAnError(t *testing.T) {
	for _, text := range []string{">=5.0.0 || || <1.1.0", ">=5.0.0 || x || <1.1.0", "||", "from 1 to 2"} {
		_, err := ParseRange(text)
		testutil.Same(t, text, true, err != nil)
	}
}

func TestTheNextReleaseIsTheBestCandidateThatFollows(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 1))
	for range 500 {
		p := &Package{Releases: map[string]*Release{}}
		declared := testutil.CatalogOf("a", testutil.RandomEntries(random, "a"))
		for _, b := range declared.Bundles {
			p.Releases[b.Name] = NewRelease(b.Name, b.Name[len("a.v"):], "", nil)
		}
		c := p.ChannelOf(declared.Channels[0], nil)
		choice := Choice{Candidates: slices.Clone(c.Entries), WeighsInstalled: random.IntN(2) == 0}
		random.Shuffle(len(c.Entries), reflect.Swapper(choice.Candidates))

		next := choice.next(c.Releases())
		for _, r := range c.Releases() {
			var want *Entry
			i := slices.IndexFunc(choice.Candidates, func(e *Entry) bool {
				return e.Follows(r) || (choice.WeighsInstalled && e.Release == r)
			})
			if i >= 0 && choice.Candidates[i].Release != r {
				want = choice.Candidates[i]
			}
			testutil.Same(t, fmt.Sprint(r.Name, " in ", declared.Channels), true, next[r] == want)
		}
	}
}

func TestBuildsOfOneVersionAreOrderedAsNumbers(t *testing.T) {
	releases := []*Release{
		NewRelease("c", "1.0.0+10", "", nil), NewRelease("d", "1.0.1", "", nil),
		NewRelease("z", "1.0.0", "", nil), NewRelease("b", "1.0.0", "9", nil), NewRelease("y", "none", "", nil),
	}
	slices.SortFunc(releases, (*Release).Compare)
	testutil.Same(t, "the order", []string{"y", "z", "b", "c", "d"}, NamesOf(releases))
}
