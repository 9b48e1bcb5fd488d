package catalogs_test

import (
	"testing"

	"github.com/olmlabel/olmlabel/internal/check"
	"github.com/olmlabel/olmlabel/internal/dev/checked"
	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

func TestWhatTwoPackagesShare(t *testing.T) {
	const role = "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: reader}}"
	lamp := testutil.Lamp().With(role)
	torch := testutil.Lamp().Replacing(t, "lamp", "torch")
	for _, tt := range []struct {
		other testutil.Tree
		want  string
	}{
		{torch, ""},
		{torch.With(role), `^note name-shared: the packages lamp, torch each ship ClusterRole reader\n$`},
		{torch.Replacing(t, "torch.example.com", "lamp.example.com"),
			`^note crd-shared: .*lamp, torch .* bulbs.lamp.example.com\n$`},
		{torch.Replacing(t, "app: torch", "app: lamp"), `^note selector-shared: .*app=lamp of lamp .* pods of torch\n$`},
	} {
		found := checked.Findings(t, check.Request{}, "", lamp.Write(t, t.TempDir()), tt.other.Write(t, t.TempDir()))
		testutil.Matches(t, "the notes", tt.want, fixture.Spell(found))
	}
}
