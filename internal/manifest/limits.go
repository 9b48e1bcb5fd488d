package manifest

import (
	"bytes"
	"maps"
	"slices"

	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// maxDensity bounds the memory of a bundle's parsed files. It is several times that of the densest public bundle.
const maxDensity = 1_000_000

// WithinLimits returns an error if a bundle could not be read once it has these files in place of its own.
func WithinLimits(t *tree.Tree, files tree.Files) error {
	var budget tree.Budget
	for _, rel := range slices.Sorted(maps.Keys(files)) {
		data := files[rel].Data
		if err := budget.Spend(t.Path(rel), int64(len(data))); err != nil {
			return err
		}
		isNew := !bytes.Equal(data, tree.Data(t.Files[rel]))
		if isNew && yamledit.IsTooDense(data) {
			return yamledit.TooDense(t.Path(rel), "the file", yamledit.MaxDensity)
		}
	}
	return refuseDense(t.Name, files)
}

func refuseDense(name string, files tree.Files) error {
	size := 0
	for _, f := range files {
		size += len(f.Data)
	}
	if size <= maxDensity {
		return nil
	}
	density := 0
	for _, f := range files {
		density += yamledit.Density(f.Data)
	}
	if density > maxDensity {
		return yamledit.TooDense(name, "the bundle", maxDensity)
	}
	return nil
}
