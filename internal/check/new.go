package check

import (
	"slices"

	"github.com/olmlabel/olmlabel/internal/finding"
)

// subtract returns what is new among some findings: each fault whose key no old finding has at the same severity or a
// worse one. An old fault stands for one new fault only. Of a finding that lists several, the new ones remain.
func subtract(found, old []finding.Problem, identify func(finding.Key) finding.Key) (fresh []finding.Problem) {
	if len(old) == 0 || len(found) == 0 {
		return found
	}
	known := map[finding.Key][]*finding.Problem{}
	for i, f := range old {
		for _, key := range f.Keys() {
			known[identify(key)] = append(known[identify(key)], &old[i])
		}
	}
	for _, f := range found {
		keys := slices.DeleteFunc(f.Keys(), func(key finding.Key) bool {
			same := known[identify(key)]
			i := slices.IndexFunc(same, func(was *finding.Problem) bool { return !f.IsWorseThan(*was) })
			if i < 0 || f.Check == finding.CannotRun { // a run that has not looked at everything never passes
				return false
			}
			known[identify(key)] = slices.Delete(same, i, i+1)
			return true
		})
		if len(keys) > 0 {
			fresh = append(fresh, f.Only(keys))
		}
	}
	return fresh
}

func sameKey(key finding.Key) finding.Key { return key }

var inAnyRelease = finding.Key.InAnyRelease
