package relabel

import (
	"strings"
	"testing"

	"github.com/operator-framework/operator-registry/pkg/registry"

	"github.com/operator-framework/operator-registry/pkg/image"

	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

func TestACRDThatIsSetAsideIsPrintedAsOPMPrintsIt(t *testing.T) {
	padding := "# " + strings.Repeat("-", 5000) + "\n"
	for schema, isSetAside := range map[string]bool{
		"{description: <a> & \"\\u2028\", maximum: 1.0, minimum: 1e3}":    true,
		"\n                description: |\n                  no line end": true,
		"{default: 18446744073709551615}":                                 false,
		"{default: -0.0}":                                                 false,
		"{description: !!binary /w==}":                                    false,
		"{required: true}":                                                false,
	} {
		text := testutil.Lamp().Replacing(t, "  scope:", padding+"  scope:", "{type: string}\n", schema)
		files := fixture.Snapshot(t, text).Tree.Files
		_, crds := setCRDsAside(files)
		testutil.Same(t, schema, isSetAside, len(crds) == 1)
		if !isSetAside {
			continue
		}
		input, err := registry.NewImageInput(image.SimpleReference(""), text.Write(t, t.TempDir()))
		testutil.Check(t, err)
		_, theirs, err := registry.ObjectsAndPropertiesFromBundle(input.Bundle)
		testutil.Check(t, err)
		testutil.Same(t, schema, string(theirs[0].Value), string(crds[0].Value))
	}
}
