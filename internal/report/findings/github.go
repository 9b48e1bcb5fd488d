package findings

import (
	"fmt"
	"strings"

	"github.com/olmlabel/olmlabel/internal/diag"
)

// The escapes of workflow commands. Without them, a line break in a bundle could start a command of its own.
var (
	inMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	inProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

func github(r Report) string {
	var out strings.Builder
	for _, f := range r.All() {
		level := map[diag.Severity]string{diag.Error: "error", diag.Warning: "warning", diag.Note: "notice"}[f.Level()]
		fmt.Fprintf(&out,
			"::%s file=%s,line=%d,title=%s::%s\n", level,
			diag.Printable(inProperty.Replace(fromWorkDir(f.Pos.File))), max(f.Pos.Line, 1),
			inProperty.Replace("olmlabel "+f.Name()), diag.Printable(inMessage.Replace(body(f))))
	}
	return out.String() + r.summary()
}
