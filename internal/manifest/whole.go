package manifest

import (
	"bytes"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// Later returns the objects that follow the first in a file, as far as they can be read.
func (s *Snapshot) Later() (out []*Manifest) {
	for _, first := range s.Original.All {
		if first.Doc.NextLine == 0 {
			continue
		}
		linesAbove := 0
		for _, part := range yamledit.Split(s.Tree.Files[first.File].Data) {
			inPlace := append(bytes.Repeat([]byte("\n"), linesAbove), part...)
			linesAbove += bytes.Count(part, []byte("\n"))
			m, _ := new(Snapshot).read(first.Pos().File, first.File, inPlace) // the OLM's refusals have the error
			if m != nil && m.Pos("kind").Line >= first.Doc.NextLine {
				m.text = inPlace
				out = append(out, m)
			}
		}
	}
	return out
}

// Decode reads all of a manifest, as OLM does.
func (s *Snapshot) Decode(m *Manifest, into any) error {
	text := m.text
	if text == nil {
		text = s.Tree.Files[m.File].Data
	}
	return yaml.NewYAMLToJSONDecoder(bytes.NewReader(text)).Decode(into)
}

// TypedCSV returns the CSV as it is shipped, in OLM's own type. The caller must not change it.
func (s *Snapshot) TypedCSV() (*v1alpha1.ClusterServiceVersion, error) {
	if s.typedCSV == nil {
		csv := &v1alpha1.ClusterServiceVersion{}
		if err := s.Decode(s.Current.CSV, csv); err != nil {
			return nil, err
		}
		s.typedCSV = csv
	}
	return s.typedCSV, nil
}
