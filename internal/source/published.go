package source

import (
	"errors"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/rewrite"
)

// AsPublished returns the bundle that users will get, and how its lines lead back to the folder's. That is the bundle
// itself, unless it is a plain folder which the settings expand only when it is published.
func (s *Source) AsPublished(settings config.Settings) (*Source, map[string]rewrite.LineMap, error) {
	if !settings.StaysPlain() || s.Dir == "" || s.Tree.Files[tree.Lock] != nil || len(s.Generated()) > 0 {
		return s, nil, nil
	}
	r, err := s.Bundle.Expand(settings)
	if problem, failed := errors.AsType[*finding.Problem](err); failed && problem.Kind == finding.NothingDeclared {
		return s, nil, nil
	}
	if err != nil {
		return s, nil, err
	}
	expanded, err := r.Inspect()
	if err != nil {
		return s, nil, err
	}
	return &Source{Bundle: expanded, Disk: s.Disk}, r.LineMaps(), nil
}
