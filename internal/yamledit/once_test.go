package yamledit_test

import (
	"bytes"
	"context"
	"io"
	"maps"
	"path/filepath"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/policy"
	"github.com/olmlabel/olmlabel/internal/source"
	"github.com/olmlabel/olmlabel/internal/source/image"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// Every command starts in one of these ways. Only writing parses again, to confirm its result.
func TestEachFileIsParsedOnceToLoadIt(t *testing.T) {
	dir := filepath.Join("..", "..", "testdata", "golden", "shop")
	files := testutil.ReadTree(t, dir)
	parses := map[string]int{}
	*yamledit.NewDecoder = func(r io.Reader) *yaml.Decoder {
		text, _ := io.ReadAll(r)
		name := "a text that is no file"
		for file, content := range files {
			if content == string(text) {
				name = file
			}
		}
		parses[name]++
		return yaml.NewDecoder(bytes.NewReader(text))
	}
	t.Cleanup(func() { *yamledit.NewDecoder = yaml.NewDecoder })

	for name, open := range map[string]func(source.Ref, context.Context, *image.Client) (*source.Source, error){
		"Load": source.Ref.Load, "Inspect": source.Ref.Inspect,
	} {
		clear(parses)
		src, err := open(source.Ref{Name: dir}, t.Context(), nil)
		testutil.Check(t, err)
		_, _, err = policy.Compile(src.Snapshot, src.Lock.Settings(),
			policy.Options{Engine: policy.Engines["admission"]("v1")})
		testutil.Check(t, err)
		want := map[string]int{}
		for file := range src.Tree.Files {
			want[file] = 1
		}
		if !maps.Equal(parses, want) {
			t.Errorf("%s: got %v, want %v", name, parses, want)
		}
	}
}
