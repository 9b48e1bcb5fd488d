package bundle_test

import (
	"encoding/hex"
	"math/rand/v2"
	"sort"
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/encoding"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

func TestLabelsMayNotPushABundleOverOLMsLimit(t *testing.T) {
	noise := make([]byte, 1<<20)
	_, err := rand.NewChaCha8([32]byte{}).Read(noise)
	testutil.Check(t, err)
	tree := fixture(t, "shop")
	pad := func(n int) (size int) {
		tree["manifests/big.yaml"] = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: big}\ndata: {x: x" +
			hex.EncodeToString(noise[:n<<10]) + "}\n"
		for _, content := range tree {
			packed, err := encoding.GzipBase64Encode([]byte(content))
			testutil.Check(t, err)
			size += len(packed)
		}
		return size
	}
	pad(sort.Search(1<<10, func(n int) bool { return pad(n) > 1<<20 }) - 1)

	_, err = load(t, tree.Write(t, t.TempDir())).Expand(pinned)
	if err == nil || !strings.Contains(err.Error(), "limit of 1 MiB") {
		t.Errorf("got %v", err)
	}
}
