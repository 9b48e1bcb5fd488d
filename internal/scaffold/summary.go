package scaffold

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/report"
)

// Summary says what the file labels, what would label more, and what to do next.
func (d Draft) Summary() string {
	p := d.Plan
	tally := report.TallyOf(p.Objects, field.Labels)
	lines := []string{fmt.Sprintf("Wrote %s. On OLM %s it labels %s of %s.",
		d.Name, p.Target.Traits().Name, tally.Share(), p.CSV.Name)}
	for _, o := range d.leftOut {
		lines = append(lines, "Left out "+o.key+": "+o.text+".")
	}
	if rest := tally.Objects - tally.Delivered; rest > 0 {
		lines = append(lines,
			fmt.Sprintf("To reach the other %d, publish a policy for the cluster's admin to apply:", rest),
			"  "+d.command("policy")+" --output-file policy.yaml "+cmp.Or(d.bundle.Dir, d.bundle.Tree.Name))
	}
	if pinned := d.labelledIfPinned(); pinned > tally.Delivered {
		lines = append(lines, fmt.Sprintf(
			`"init --namespace NS" would label %d, but the bundle then installs only in NS, and only on this OLM.`, pinned))
	}
	if !d.StaysPlain && d.bundle.Dir != "" {
		lines = append(lines, `To keep the bundle in git plain, and label only what you publish, set "inPlace: false".`)
	}
	return finding.Printable(strings.Join(lines, "\n  ") + "\n" + d.nextStep())
}

func (d Draft) labelledIfPinned() int {
	settings := d.Plan.Settings
	settings.Namespace = cmp.Or(settings.Namespace, "ns")
	settings.EditOnly = false
	settings.AnyNamespace = false
	p, err := plan.New(d.bundle.Snapshot, settings, olm.InstallMode{})
	if err != nil { // then that route is no advice
		return 0
	}
	return report.TallyOf(p.Objects, field.Labels).Delivered
}

// command returns the start of a command line that reads the new file.
func (d Draft) command(name string) string {
	if tree.IsSameFile(d.Name, config.UsedFor(d.bundle.Dir)) {
		return "olmlabel " + name
	}
	return "olmlabel " + name + " --config " + d.Name
}

func (d Draft) howToPublish() string {
	next := "Next: " + d.command("check") + " " + d.bundle.Dir + "\n"
	if d.bundle.Lock != nil {
		next = "Next: olmlabel revert " + d.bundle.Dir + "\n"
	}
	return next + "To publish: " + d.command("expand") + " --push IMAGE " + d.bundle.Dir + "\n"
}

func (d Draft) nextStep() string {
	command := d.command("expand")
	if d.bundle.Dir == "" {
		return "Next: " + command + " --output-dir bundle " + d.bundle.Tree.Name + "\n"
	}
	if d.StaysPlain {
		return d.howToPublish()
	}
	next := "Next: " + command + " " + d.bundle.Dir + "\n"

	makefile := filepath.Join(d.bundle.Dir, "..", "Makefile")
	data, _ := tree.Disk{}.ReadFile(makefile) // without one, this is no operator-sdk project
	if !bytes.Contains(data, []byte("generate bundle")) {
		return next
	}
	line := "olmlabel expand ./" + filepath.Base(tree.RealPath(d.bundle.Dir))
	if !config.IsOn(d.choices.EditOnly) { // only stand-ins can carry what operator-sdk drops
		line = "$(KUSTOMIZE) build config/manifests | " + line + " --from-manifests -"
	}
	if project := filepath.Dir(makefile); !tree.IsSameFile(d.Name, filepath.Join(project, config.DefaultName)) {
		name, _ := filepath.Rel(tree.RealPath(project), tree.RealPath(d.Name)) // both are absolute
		line += " --config " + name
	}
	return next + fmt.Sprintf("In %s, add this line after the one with \"generate bundle\":\n\t%s\n", makefile, line)
}
