package bundle_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

func TestErrorsHaveAKindAndNameNoFlag(t *testing.T) {
	dir := fixture(t, "shop").Write(t, t.TempDir())
	expand := func(opts bundle.Options) error {
		_, err := load(t, dir).Expand(opts)
		return err
	}
	aim := func(o bundle.ForObjects) error {
		return expand(bundle.Options{EditOnly: true, Declarations: bundle.Declarations{Objects: []bundle.ForObjects{o}}})
	}
	bare := fixture(t, "backup")
	replace(t, bare, "manifests/backup.clusterserviceversion.yaml", "- labels:", "- none:")
	_, nothing := load(t, bare.Write(t, t.TempDir())).Expand(bundle.Options{})
	_, absent := bundle.Load(filepath.Join(dir, "absent"))
	_, badMode := bundle.ParseInstallMode("Some")
	own, err := bundle.ParseInstallMode("OwnNamespace")
	testutil.Check(t, err)
	_, unsupported := load(t, dir).Plan(pinned, own)
	inMemory, err := bundle.LoadFS("image", os.DirFS(dir))
	testutil.Check(t, err)
	result, err := inMemory.Expand(pinned)
	testutil.Check(t, err)
	half := strings.Repeat("x", 128<<10)

	for kind, errs := range map[bundle.ErrorKind][]error{
		bundle.BadBundle: {absent},
		bundle.BadDeclaration: {
			badMode, expand(bundle.Options{Labels: map[string]string{"a": "b c"}}),
			expand(bundle.Options{Namespace: "a", AnyNamespace: true}),
			expand(bundle.Options{EditOnly: true, ServiceAccounts: true}), expand(bundle.Options{SkipKinds: []string{"Pod"}}),
			expand(bundle.Options{OLM: "v2", Spread: "all", CertProvider: "me"}), aim(bundle.ForObjects{Kind: "Service"}),
			expand(bundle.Options{Annotations: map[string]string{"a": half + half}}),
			expand(bundle.Options{Annotations: map[string]string{"a": "\xff"}}),
			expand(bundle.Options{EditOnly: true, Annotations: map[string]string{"a": half, "b": half}}),
		},
		bundle.NoMatch:         {aim(bundle.ForObjects{Kind: "Service", Name: "none", Labels: team})},
		bundle.NothingDeclared: {nothing},
		bundle.NeedsNamespace:  {expand(bundle.Options{Labels: team})},
		bundle.NotInstallable:  {unsupported, expand(bundle.Options{Labels: team, OLM: bundle.OLMv1})},
		bundle.CannotWrite:     {result.Write()},
	} {
		for _, err := range errs {
			e, ok := errors.AsType[*bundle.Error](err)
			if !ok || e.Kind != kind || e.Fix == "" || regexp.MustCompile(`--[a-z]`).MatchString(err.Error()) {
				t.Errorf("want %s without a flag's name, got %#v: %[2]v", kind, err)
			}
		}
	}
	if !errors.Is(absent, fs.ErrNotExist) {
		t.Errorf("the cause is lost: %v", absent)
	}
}

func TestAnErrorKeepsTheUsersText(t *testing.T) {
	b := load(t, fixture(t, "shop").Write(t, t.TempDir()))
	for _, name := range []string{"shop--pods", "--pods", "a --pods b"} {
		declared := bundle.Declarations{Deployments: []bundle.ForDeployment{{Name: name, Labels: team}}}
		_, err := b.Expand(bundle.Options{EditOnly: true, Declarations: declared})
		if err == nil || !strings.Contains(err.Error(), strconv.Quote(name)) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
