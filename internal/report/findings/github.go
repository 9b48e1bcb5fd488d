package findings

import (
	"fmt"
	"strings"

	"github.com/olmlabel/olmlabel/internal/finding"
)

// The escapes of workflow commands. Without them, a line break in a bundle could start a command of its own.
var (
	inMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	inProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// mostAnnotations is how many of each level GitHub shows for a step.
const mostAnnotations = 10

var githubLevels = map[finding.Severity]string{finding.Error: "error", finding.Warning: "warning",
	finding.Note: "notice"}

// github starts each message with its place, since the log shows only the message.
func github(r Report) string {
	var out strings.Builder
	count := map[finding.Severity]int{}
	for _, f := range r.worstFirst() {
		count[f.Level()]++
		place := finding.Pos{File: fromWorkDir(f.Pos.File), Line: f.Pos.Line}
		fmt.Fprintf(&out,
			"::%s file=%s,line=%d,title=%s::%s\n", githubLevels[f.Level()],
			finding.Printable(inProperty.Replace(place.File)), max(place.Line, 1),
			inProperty.Replace("olmlabel "+f.Name()), finding.Printable(inMessage.Replace(place.String()+": "+body(f))))
	}
	for _, level := range []finding.Severity{finding.Error, finding.Warning, finding.Note} {
		if count[level] > mostAnnotations {
			fmt.Fprintf(&out, "GitHub shows %d of the %s as annotations; this log has all.\n",
				mostAnnotations, finding.Count(count[level], string(level)))
		}
	}
	return out.String() + r.summary()
}
