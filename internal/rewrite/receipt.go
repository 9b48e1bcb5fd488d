package rewrite

import (
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/olmlabel/olmlabel/internal/manifest/tree"
)

// receipt names the file that lists what olmlabel wrote to an output folder. A copy has the same bytes as a bundle
// that was expanded in place, so nothing in the folder can tell the two apart. The receipt lies beside it.
type receipt string

func receiptsOf(root string) string {
	parent, name := filepath.Split(tree.RealPath(root))
	return filepath.Join(parent, "."+name+".olmlabel")
}

// HasReceipts reports whether olmlabel has written copies to a folder.
func HasReceipts(root string) bool {
	_, err := os.Stat(receiptsOf(root))
	return err == nil
}

func receiptFor(root, below string) receipt {
	place := path.Clean("/" + filepath.ToSlash(below))
	return receipt(filepath.Join(receiptsOf(root), fmt.Sprintf("%x", sha256.Sum224([]byte(place)))))
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// checksum is there to notice an edit, not a forgery.
func checksum(name string, f *tree.File) string {
	return fmt.Sprintf("%08x %d %q", crc32.Checksum(f.Data, castagnoli), len(f.Data), name)
}

// written holds the checksums of each file that a receipt lists, by the file's quoted name.
type written map[string][]string

// read returns nothing if there is no receipt.
func (r receipt) read() written {
	out := written{}
	data, _ := os.ReadFile(string(r))
	for line := range strings.Lines(string(data)) {
		line = strings.TrimSpace(line)
		if at := strings.Index(line, `"`); at >= 0 {
			out[line[at:]] = append(out[line[at:]], line)
		}
	}
	return out
}

func (w written) lists(name string) bool { return w[strconv.Quote(name)] != nil }

// has reports whether a file is as it was written. A checkout on Windows may have changed its line ends.
func (w written) has(name string, f *tree.File) bool {
	sums := w[strconv.Quote(name)]
	if slices.Contains(sums, checksum(name, f)) {
		return true
	}
	return slices.Contains(sums, checksum(name, &tree.File{Data: withLF(f.Data)}))
}

// keep writes the receipt, if it can. Without it, a later run only refuses more.
func (r receipt) keep(states ...tree.Files) {
	var lines []string
	for _, files := range states {
		for name, f := range files {
			lines = append(lines, checksum(name, f)+"\n")
		}
	}
	slices.Sort(lines)
	_ = os.MkdirAll(filepath.Dir(string(r)), 0o755)
	_ = os.WriteFile(string(r), []byte(strings.Join(slices.Compact(lines), "")), 0o644)
}
