package yamledit_test

import (
	"bytes"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

func TestMarshalLinesKeepsEachRecordOnOneLine(t *testing.T) {
	type record struct {
		Name   string            `json:"name"`
		Values map[string]string `json:"added"`
		At     []int             `json:"at"`
	}
	type file struct {
		Records []record `json:"records"`
		One     record   `json:"one"`
	}
	for _, text := range testutil.AwkwardTexts {
		r := record{text, map[string]string{"key" + text: text}, []int{1, 2}}
		want := file{[]record{r, {}}, r}
		data, err := yamledit.MarshalLines(want)
		testutil.Check(t, err)
		testutil.Same(t, "a line for each record, and one for the list's key", 4, bytes.Count(data, []byte("\n")))

		doc, err := yamledit.Parse("file", data)
		testutil.Check(t, err)
		var got file
		testutil.Check(t, yamledit.Decode(doc.Root, &got))
		testutil.Same(t, "the text reads back", want, got)
	}
}
