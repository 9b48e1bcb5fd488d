package bundle_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func randomAnnotations(r *rand.Rand) map[string]string {
	out := map[string]string{}
	for range r.IntN(3) {
		out[pick(r, "a", "Z", "capabilities", "example.com/note")] = pick(r, testutil.AwkwardTexts...)
	}
	return out
}

// Some of these keys are in the fixtures' own labels and selectors.
func randomOptions(r *rand.Rand) bundle.Options {
	opts := bundle.Options{Labels: map[string]string{}, Pods: r.IntN(2) == 0}
	for range 1 + r.IntN(4) {
		key := pick(r, "a", "z", "1", "on", "app", "app.kubernetes.io/part-of",
			"app.kubernetes.io/component", "example.com/audited")
		opts.Labels[key] = pick(r, "", "x", "shop", "1.10", "no", "null", "{{.Version}}")
	}
	switch r.IntN(4) {
	case 0:
		opts.EditOnly = true
	case 1:
		opts.AnyNamespace = true
	default:
		opts.Namespace = pick(r, "one", "two")
		opts.ServiceAccounts = r.IntN(2) == 0
	}
	if r.IntN(3) == 0 {
		opts.SkipKinds = []string{pick(r, "crd", "Service", "Deployment", "roles")}
	}
	opts.Annotations = randomAnnotations(r)
	opts.Spread = pick(r, "", bundle.SpreadNone, bundle.SpreadRBAC)
	for range r.IntN(3) {
		opts.Declarations.Objects = append(opts.Declarations.Objects, pick(r,
			bundle.ForObjects{
				Kind:             "ServiceAccount",
				ImagePullSecrets: []string{pick(r, "a", "1"), "z"},
				Annotations:      randomAnnotations(r),
			},
			bundle.ForObjects{Kind: "csv", Labels: map[string]string{"a": "aimed"}, Annotations: randomAnnotations(r)},
			bundle.ForObjects{Kind: "Role", Name: "*", Skip: new(true)},
		))
	}
	return opts
}

func TestRandomRunsLeaveNoTraceAndRevertExactly(t *testing.T) {
	savers := slices.Sorted(maps.Keys(saved))
	for seed := range uint64(60) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			r := rand.New(rand.NewPCG(seed, 1))
			original := fixture(t, pick(r, "shop", "wiki", "backup"))
			for _, file := range slices.Sorted(maps.Keys(original)) {
				if r.IntN(2) == 0 && !strings.HasSuffix(file, ".json") {
					original[file] = saved[pick(r, savers...)].save(t, original[file])
				}
			}
			dir := original.Write(t, t.TempDir())
			var last bundle.Options
			for range 3 {
				last = randomOptions(r)
				expandDir(t, dir, last)
			}
			same(t, "three runs against the last alone", expand(t, original, last), testutil.ReadTree(t, dir))
			recorded, _ := load(t, dir).LastOptions()
			same(t, "changes with the recorded options", nil, expandDir(t, dir, recorded).Changes())
			revertDir(t, dir)
			same(t, "reverted", original, testutil.ReadTree(t, dir))
		})
	}
}
