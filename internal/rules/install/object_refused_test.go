package install_test

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/internal/check"
	"github.com/olmlabel/olmlabel/internal/dev/checked"
	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/rules/install"
)

func TestEachSlipIsAnErrorAtTheAuthorsLine(t *testing.T) {
	for slip, files := range testutil.Slips(t) {
		found := checked.Findings(t, check.Request{}, "", files.Write(t, t.TempDir()))
		i := slices.IndexFunc(found, func(f finding.Problem) bool { return f.Check == install.ObjectRefused })
		if i < 0 {
			t.Errorf("%s: %s", slip, fixture.Spell(found))
			continue
		}
		lines := strings.Split(files["manifests/"+filepath.Base(found[i].Pos.File)], "\n")
		words := strings.Fields(slip)
		testutil.Matches(t, slip, regexp.QuoteMeta(words[len(words)-1]), lines[found[i].Pos.Line-1])
	}
}

func TestAPodIsJudgedAfterTheAdditionsOfItsOLM(t *testing.T) {
	mounting := func(mounts string) testutil.Tree {
		return testutil.Lamp().Replacing(t, "image: example.com/lamp}",
			"image: example.com/lamp,\n                "+mounts+"}")
	}
	const replaced = "{name: cert, mountPath: /tmp/k8s-webhook-server/serving-certs}"
	for _, config := range []string{"olm: v0", "olm: v1"} {
		testutil.Matches(t, config, "", checked.Bundle(t, mounting("volumeMounts: ["+replaced+"]"), config))
		second := mounting("volumeMounts: [" + replaced + ",\n                {name: cache, mountPath: /cache}]")
		testutil.Matches(t, config, `^\S+:49 error object-refused: .*no volume "cache".*\n$`,
			checked.Bundle(t, second, config))
	}
}

func TestOnlyOLMv0CreatesTheCSV(t *testing.T) {
	twice := testutil.Slips(t)["env: [{name: A, value: b}, {name: A, value: c}]"]
	testutil.Matches(t, "on v0", "refuses ClusterServiceVersion", checked.Bundle(t, twice, ""))
	testutil.Matches(t, "on v1", "", checked.Bundle(t, twice, "olm: v1"))
}

func TestWhatFailsACSVOnOLMv0(t *testing.T) {
	converting := func(crds string) testutil.Tree {
		return testutil.Lamp().Replacing(t, "  - {type: OwnNamespace, supported: true}\n", "",
			"type: ValidatingAdmissionWebhook", "type: ConversionWebhook\n    conversionCRDs: "+crds)
	}
	for want, files := range map[string]testutil.Tree{
		"":                    converting("[bulbs.lamp.example.com]"),
		"names no CRD":        converting("[]"),
		"does not own":        converting("[tubes.lamp.example.com]"),
		"AllNamespaces twice": testutil.Lamp().Replacing(t, "OwnNamespace", "AllNamespaces"),
		"error csv-taken-for-c": testutil.Lamp().Replacing(t, "name: lamp.v1.0.0",
			"name: lamp.v1.0.0\n  labels: {olm.copiedFrom: a}"),
	} {
		testutil.Matches(t, want, want, checked.Bundle(t, files, ""))
	}
}

func TestAKindOfAnotherGroupIsNotTakenForKubernetesOwn(t *testing.T) {
	files := testutil.Lamp().With("{apiVersion: example.com/v1, kind: Service, metadata: {name: a}}")
	testutil.Same(t, "it has no ports", false, strings.Contains(checked.Bundle(t, files, ""), "object-refused"))
}
