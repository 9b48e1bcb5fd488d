package install_test

import (
	"slices"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/finding"
)

func TestDockerfile(t *testing.T) {
	const prefix = "operators.operatorframework.io.bundle."
	for _, tt := range []struct {
		rule, labels string
		findings     int
	}{
		{"equal labels pass", "LABEL " + prefix + "package.v1=lamp", 0},
		{"channels are read from the annotations alone", "LABEL " + prefix + "channels.v1=other", 0},
		{"a build argument is unknown", "LABEL " + prefix + "package.v1=$NAME", 0},
		{"a file has one finding", "LABEL " + prefix + "package.v1=other\nLABEL " + prefix + "manifests.v1=other/", 1},
	} {
		files := testutil.Lamp()
		files["metadata/annotations.yaml"] = "annotations:\n  " + prefix + "package.v1: lamp\n  " +
			prefix + "channels.v1: stable\n  " + prefix + "manifests.v1: manifests/\n"
		files["bundle.Dockerfile"] = "FROM scratch\n" + tt.labels + "\n"
		found := slices.DeleteFunc(run(t, files.Write(t, t.TempDir())), func(f finding.Problem) bool {
			return f.Name() != "dockerfile-differs"
		})
		testutil.Same(t, tt.rule, tt.findings, len(found))
	}
}
