package findings

import (
	"fmt"
	"strings"
)

// The escapes of workflow commands. Without them, a line break in a bundle could start a command of its own.
var (
	inMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	inProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

func github(r Report) string {
	var out strings.Builder
	for _, f := range r.All() {
		level := map[Severity]string{Error: "error", Warning: "warning", Note: "notice"}[f.Severity]
		fmt.Fprintf(&out, "::%s file=%s,line=%d,title=%s::%s\n", level, inProperty.Replace(fromWorkDir(f.File)), max(f.Line, 1),
			inProperty.Replace("olmlabel "+f.Check), inMessage.Replace(f.body()))
	}
	return out.String() + r.summary()
}
