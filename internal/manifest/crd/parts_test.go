package crd

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

// requireSameAsWhole reports whether the CRD could be cut. One cache interns equal schemas as one pointer.
func requireSameAsWhole(t *testing.T, c *Cache, name string, data []byte) bool {
	t.Helper()
	cut, err := c.decodeInParts(data)
	if err != nil {
		return false
	}
	whole, err := c.decodeWhole(data)
	if err != nil {
		t.Fatalf("%s decodes in parts, but not whole: %v\n%.3000s", name, err, data)
	}
	if !slices.Equal(cut.Outline.Versions, whole.Outline.Versions) || !reflect.DeepEqual(cut, whole) {
		t.Fatalf("%s decodes to something else in parts:\n%.3000s", name, data)
	}
	return true
}

func largeCRD() string {
	long := "word" + strings.Repeat("\n"+strings.Repeat(" ", 24)+"word", minPart)
	return `spec:
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        properties:
          spec:
            description: |-
              properties:
                a:
                  ` + long + `

            properties:
              list:
                items:
                  description: "` + long + `
                    and more"
                  properties:
                    size:
                      default: 1
                      description: ` + long + `
                type: array
              items:
                description: ` + long + `
                type: string
            required:
            - list
        type: object
    served: true
`
}

func TestAnyEditOfACRDDecodesInPartsAsItDoesWhole(t *testing.T) {
	c := &Cache{Outlines: true}
	testutil.Same(t, "it is cut", true, requireSameAsWhole(t, c, "the CRD", []byte(largeCRD())))
	withCRLF := strings.ReplaceAll(largeCRD(), "\n", "\r\n")
	testutil.Same(t, "it is cut with CRLF", true, requireSameAsWhole(t, c, "CRLF", []byte(withCRLF)))

	random := rand.New(rand.NewPCG(1, 2))
	insertions := []string{
		" ", "  ", "\t", "\n", "# a\n", `"`, "'", "{", "- ", "---\n", "? ", "title: 1\n", "Type: string\n", "a: |\n",
		"items:\n", "properties:\n", "a: &a {}\n", "a: *a\n", "id: a\n",
	}
	cut := 0
	for range 3000 {
		lines := slices.Collect(strings.Lines(largeCRD()))
		for range 1 + random.IntN(2) {
			i := random.IntN(len(lines))
			margin := strings.Repeat(" ", 2*random.IntN(12))
			inserted := insertions[random.IntN(len(insertions))]
			lines[i] = []string{
				"", lines[i] + lines[i], margin + strings.TrimLeft(lines[i], " "), inserted + lines[i],
				margin + inserted + lines[i], strings.TrimSuffix(lines[i], "\n") + inserted + "\n",
			}[random.IntN(6)]
		}
		if requireSameAsWhole(t, c, "an edit", []byte(strings.Join(lines, ""))) {
			cut++
		}
	}
	if cut < 500 {
		t.Errorf("only %d edits could be cut", cut)
	}
}

func TestPublicCRDsDecodeInPartsAsTheyDoWhole(t *testing.T) {
	_, dirs := testutil.PublicBundles(t)
	c := &Cache{Outlines: true}
	cut := 0
	for _, dir := range dirs {
		for name, text := range testutil.ReadTree(t, dir) {
			isV1 := strings.Contains(text, "apiVersion: apiextensions.k8s.io/v1\n")
			if isV1 && len(text) < 200_000 && requireSameAsWhole(t, c, dir+"/"+name, []byte(text)) {
				cut++
			}
		}
	}
	if cut < 500 {
		t.Errorf("only %d CRDs could be cut", cut)
	}
}
