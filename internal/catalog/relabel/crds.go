package relabel

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/property"
	apiextv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kubejson "k8s.io/apimachinery/pkg/util/json"
	kubeyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// CRDs are nearly all of a bundle's bytes, and opm's parser takes each through JSON five times. Here a large one is
// converted once, by the same libraries, and the parser gets an outline in its place. All else is left to the parser.

// outlineName is no valid name, and so no real CRD's.
const outlineName = "olmlabel:outline"

// setCRDsAside returns the files with outlines in place of the large CRDs, and those CRDs as opm would print them.
func setCRDsAside(files tree.Files) (tree.Files, []property.Property) {
	files = maps.Clone(files)
	var objects []property.Property
	for _, name := range slices.Sorted(maps.Keys(files)) {
		isManifest := path.Dir(name) == tree.Manifests && !strings.HasPrefix(path.Base(name), ".")
		if !isManifest || yamledit.SkimCRD(name, files[name].Data) == nil {
			continue
		}
		if whole, outline, ok := convertCRD(files[name].Data); ok {
			files[name] = &tree.File{Data: outline, Mode: 0o644}
			objects = append(objects, objectProperty(whole))
		}
	}
	return files, objects
}

// convertCRD returns a CRD as JSON, and what opm reads of it. It declines one that opm would refuse or respell.
func convertCRD(data []byte) (whole, outline []byte, ok bool) {
	document, err := kubeyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(data))).Read()
	if err != nil {
		return nil, nil, false
	}
	whole, err = yaml.YAMLToJSON(document)
	if err != nil || mayBeRespelled(whole) {
		return nil, nil, false
	}
	var crd apiextv1.CustomResourceDefinition
	if kubejson.Unmarshal(whole, &crd) != nil || crd.APIVersion != apiextv1.SchemeGroupVersion.String() {
		return nil, nil, false
	}
	crd.ObjectMeta = metav1.ObjectMeta{Name: outlineName}
	for i := range crd.Spec.Versions {
		crd.Spec.Versions[i].Schema = nil
	}
	outline, err = json.Marshal(crd)
	return whole, outline, err == nil
}

// mayBeRespelled reports whether JSON may change when it is decoded and encoded again: by a negative zero, a number
// beyond int64, or a byte that is no UTF-8.
func mayBeRespelled(text []byte) bool {
	const digitsOfInt64 = 19
	digits := 0
	for _, c := range text {
		digits++
		if c < '0' || c > '9' {
			digits = 0
		}
		if digits == digitsOfInt64 {
			return true
		}
	}
	return slices.ContainsFunc([]string{"-0,", "-0}", "-0]", `\ufffd`}, func(part string) bool {
		return bytes.Contains(text, []byte(part))
	})
}

// objectProperty is property.MustBuildBundleObject, without its second pass over the text.
func objectProperty(object []byte) property.Property {
	value := make([]byte, 0, base64.StdEncoding.EncodedLen(len(object))+len(`{"data":""}`))
	value = base64.StdEncoding.AppendEncode(append(value, `{"data":"`...), object)
	return property.Property{Type: property.TypeBundleObject, Value: append(value, `"}`...)}
}

func isOutline(o *unstructured.Unstructured) bool { return o.GetName() == outlineName }
