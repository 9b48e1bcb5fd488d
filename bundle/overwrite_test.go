package bundle_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/rewrite/fsedit"
)

// configured returns options with a config file over them. The text lacks the file's first line.
func configured(t *testing.T, b *bundle.Bundle, opts bundle.Options, text string) bundle.Options {
	t.Helper()
	config, err := bundle.ParseConfig("olmlabel.yaml", []byte("formatVersion: 1\n"+text))
	testutil.Check(t, err)
	opts, err = config.Apply(opts, b)
	testutil.Check(t, err)
	return opts
}

func warningsOf(r *bundle.Result) string { return fmt.Sprint(r.Plan.Warnings) }

const (
	settingsFile = "manifests/settings.yaml"
	settings     = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n  labels:\n    by: kustomize\n"
	overwritesBy = "editOnly: true\nlabels: {by: olm, team: a}\noverwrite: [by]\n"
)

func overwritten(t *testing.T, config string) testutil.Tree {
	tree := testutil.Lamp()
	tree[settingsFile] = settings
	return expand(t, tree, configured(t, load(t, tree.Write(t, t.TempDir())), bundle.Options{}, config))
}

func TestAReplacedValueComesBackOrIsNamed(t *testing.T) {
	const named = `replaced by: "kustomize" in manifests/settings.yaml`
	for _, tt := range []struct{ rule, old, now, file, warning string }{
		{"another label is added", "    team: a\n", "    team: a\n    z: z\n", "by: kustomize", ""},
		{"the value is quoted", "by: olm", `by: "olm"`, "by: kustomize", ""},
		{"the map is flow style", "\n    by: olm\n    team: a", " {by: olm,\n    team: a}", "by: kustomize", ""},
		{"the file is generated anew", "by: olm\n    team: a", "by: kustomize", "by: kustomize", ""},
		{"an added line is deleted", "    team: a\n", "", "by: olm", named + ".*olmlabel's value stays"},
		{"the value is changed", "by: olm", "by: mine", "by: mine", named + ".*forgotten"},
		{"the key is deleted", "    by: olm\n", "", "team: a", named + ".*forgotten"},
		{"the object is another", "ConfigMap", "Secret", "by: olm", named},
		{"the map is an alias", "  labels:\n", "  annotations: &all\n", "by: olm", named},
	} {
		tree := overwritten(t, overwritesBy)
		replace(t, tree, settingsFile, tt.old, tt.now)
		dir := tree.Write(t, t.TempDir())
		r, err := load(t, dir).Revert()
		testutil.Check(t, err)
		testutil.Check(t, r.Write())
		testutil.Matches(t, tt.rule, tt.file, testutil.ReadTree(t, dir)[settingsFile])
		testutil.Same(t, tt.rule+": it is named", tt.warning != "", strings.Contains(warningsOf(r), "overwrite replaced"))
		if tt.warning != "" {
			testutil.Matches(t, tt.rule, tt.warning, warningsOf(r))
		}
	}
}

// The last run added the key, and the author has changed its value. The next run overwrites that value.
func TestAKillLosesNoValueThatIsBeingOverwritten(t *testing.T) {
	const config = "editOnly: true\nlabels: {team: a}\noverwrite: [team]\n"
	start := overwritten(t, config)
	replace(t, start, settingsFile, "team: a", "team: mine")
	for step, wasCut := 0, true; wasCut; step++ {
		dir := start.Write(t, t.TempDir())
		b := load(t, dir)
		opts := configured(t, b, bundle.Options{}, config)
		r, err := b.Expand(opts)
		testutil.Check(t, err)
		wasCut = interrupt(t, dir, step, true, func(d fsedit.Disk) error { return bundle.WriteInPlace(r, d) })
		cut := testutil.ReadTree(t, dir)
		testutil.Matches(t, fmt.Sprint("a revert after step ", step), "team: mine", revert(t, cut)[settingsFile])
		testutil.Matches(t, fmt.Sprint("a second run after step ", step), "team: mine",
			revert(t, expand(t, cut, opts))[settingsFile])
	}
}

func TestOverwriteKnowsEverySelector(t *testing.T) {
	const tier = "{matchLabels: {tier: old}}"
	const account = `serviceAccountName: "lamp"`
	inPod := func(field string) []string { return []string{account, account + "\n              " + field} }
	term := "{topologyKey: zone, labelSelector: " + tier + "}"
	const preferred = "preferredDuringSchedulingIgnoredDuringExecution"
	for _, tt := range []struct {
		want string
		edit []string
	}{
		{"Deployment lamp selects Pods", inPod("topologySpreadConstraints: [" + term + "]")},
		{"Deployment lamp", inPod("affinity: {podAffinity: {" + preferred + ": [{podAffinityTerm: " + term + "}]}}")},
		{"Deployment lamp", inPod("volumes: [{ephemeral: {volumeClaimTemplate: {spec: {selector: " + tier + "}}}}]")},
		{"webhook check.lamp", []string{"sideEffects: None", "sideEffects: None\n    objectSelector: " + tier}},
	} {
		b := load(t, testutil.Lamp().Replacing(t, tt.edit...).Write(t, t.TempDir()))
		_, err := b.Expand(configured(t, b, bundle.Options{}, "editOnly: true\nlabels: {tier: new}\noverwrite: [tier]"))
		testutil.Matches(t, tt.edit[1], "tier cannot be overwritten, because "+tt.want, fmt.Sprint(err))
	}
}

func TestAnInheritedLabelChangesNoWebhookAndNoAffinity(t *testing.T) {
	tree := testutil.Lamp().Replacing(t,
		"apiGroups: [lamp.example.com], apiVersions: [v1], resources: [bulbs]}",
		"apiGroups: [''], apiVersions: [v1], resources: [configmaps]}\n    objectSelector: {matchLabels: {checked: 'yes'}}",
		`serviceAccountName: "lamp"`, `serviceAccountName: "lamp"
              topologySpreadConstraints: [{labelSelector: {matchLabels: {zoned: "yes"}}}]`)
	tree[settingsFile] = settings
	dir := tree.Write(t, t.TempDir())
	labels := map[string]string{"checked": "yes", "zoned": "yes"}
	r := expandDir(t, dir, bundle.Options{EditOnly: true, Pods: true, Labels: labels})
	testutil.Matches(t, "the webhook", "checked=yes would change which ConfigMaps webhook check.lamp", warningsOf(r))
	testutil.Matches(t, "the pods", "zoned=yes would change which Pods Deployment lamp", warningsOf(r))
	testutil.Matches(t, "the ConfigMap", `kustomize\n    zoned: "yes"\n$`, testutil.ReadTree(t, dir)[settingsFile])
}

func TestAWrappedValueIsTakenOut(t *testing.T) {
	tree := testutil.Lamp()
	tree[settingsFile] = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: c\n  annotations: {a: b}\n"
	expanded := expand(t, tree, bundle.Options{EditOnly: true, Annotations: map[string]string{"by": "Payments team"}})
	expanded[settingsFile] = strings.Replace(tree[settingsFile], "{a: b}", "{a: b, by: Payments\n      team}", 1)
	same(t, "reverted", tree, revert(t, expanded))
}
