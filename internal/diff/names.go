package diff

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/olmlabel/olmlabel/internal/olm"
)

// withoutVersion returns a name that is the same in every release, though the author builds the version into it.
func (s Side) withoutVersion(name string) string {
	if s.version == nil {
		return name
	}
	return s.version.ReplaceAllString(name, "$1<version>$2")
}

// versionPattern matches a version in a name, with dots, dashes or underscores between its parts.
func versionPattern(version string) *regexp.Regexp {
	parts := regexp.MustCompile(`[^0-9A-Za-z]+`).Split(version, -1)
	if len(parts) < 2 {
		return nil
	}
	return regexp.MustCompile(`(^|\D)` + strings.Join(parts, `[-._]`) + `(\D|$)`)
}

// lastingName is the same for an object in every release.
func (s Side) lastingName(o *olm.Object) string { return s.withoutVersion(shownName(o)) }

// shownName names an object by its cause, where OLM builds the CSV's name or a hash into the object's own.
func shownName(o *olm.Object) string {
	switch o.Purpose {
	case olm.CSV, olm.Condition:
		return o.Kind + " of the CSV"
	case olm.Grant:
		e := o.Entries[0]
		name := fmt.Sprintf("%s of %s in %s", o.Kind, e.ServiceAccount, e.List)
		if e.Index > 0 {
			name += fmt.Sprintf(", entry %d", e.Index+1)
		}
		if o.CopyOf != nil {
			name += ", copied"
		}
		return name
	}
	return o.ID().String()
}
