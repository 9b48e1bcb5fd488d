package manifest

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// DeploymentPath returns the path of a deployment's entry in the CSV, or nil.
func (s *Set) DeploymentPath(name string) []string {
	for i, n := range yamledit.Items(yamledit.Get(s.CSV.Doc.Root, Deployments...)) {
		if yamledit.Text(yamledit.Get(n, "name")) == name {
			return slices.Clip(append(slices.Clone(Deployments), strconv.Itoa(i)))
		}
	}
	return nil
}

// The origins of planned objects, besides the entries of the CSV's lists.
const (
	OriginAPI = "owned API"
	// OriginDeployment is followed by the deployment's name.
	OriginDeployment = "deployment "
)

var entryOrigin = regexp.MustCompile(`^(\w+)\[(\d+)\]$`)

// Locate returns the line that makes OLM create an object of a plan: its manifest, or else its origin in the CSV.
func (s *Set) Locate(kind, name, origin string) diag.Pos {
	if m := s.Find(kind, name); m != nil {
		return m.Pos("metadata", "name")
	}
	if entry := entryOrigin.FindStringSubmatch(origin); entry != nil {
		return s.CSV.Pos("spec", "install", "spec", entry[1], entry[2])
	}
	if deployment, ok := strings.CutPrefix(origin, OriginDeployment); ok {
		return s.CSV.Pos(s.DeploymentPath(deployment)...)
	}
	return s.CSV.Pos("metadata", "name")
}

// Find returns the manifest that OLM uses for an object, or nil.
func (s *Set) Find(kind, name string) *Manifest { return s.byName[ID{Kind: kind, Name: name}] }
