package owner_test

import (
	"testing"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/olm/v0/owner"
)

func TestAReferenceBlocksNothingAndHasAUID(t *testing.T) {
	ref := owner.References("operators.coreos.com/v1alpha1", "lamp.v1")[0]
	testutil.Same(t, "validation wants a uid", true, ref.UID != "")
	testutil.Same(t, "it blocks the CSV's deletion", false, *ref.BlockOwnerDeletion)
}

func TestLabels(t *testing.T) {
	want := "olm.owner.kind=ClusterServiceVersion,olm.owner.namespace=ns,olm.owner=lamp.v1"
	testutil.Same(t, "labels", want, labels.Set(owner.Labels("lamp.v1", "ns")).String())
}
