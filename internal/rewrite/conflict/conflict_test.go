package conflict_test

import (
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/rewrite/conflict"
)

func TestBothSidesAreRead(t *testing.T) {
	for _, tt := range []struct{ rule, text, ours, theirs string }{
		{"git's default", "a\n<<<<<<< HEAD\nb\n=======\nc\n>>>>>>> x\nd\n", "a\nb\nd\n", "a\nc\nd\n"},
		{"the base is no side", "<<<<<<< HEAD\nb\n||||||| old\na\n=======\n>>>>>>> x\n", "b\n", ""},
		{"CRLF", "<<<<<<< HEAD\r\nb\r\n=======\r\nc\r\n>>>>>>> x\r\n", "b\r\n", "c\r\n"},
		{"a shorter marker is text", "<<<<<<<<\n=======\n========\nc\n>>>>>>>>\n", "=======\n", "c\n"},
		{"so is one outside a conflict", "=======\n<<<<<<<\n=======\nc\n>>>>>>>", "=======\n", "=======\nc\n"},
	} {
		f := conflict.Parse([]byte(tt.text))
		testutil.Same(t, tt.rule, tt.ours, string(f.Take(conflict.Ours)))
		testutil.Same(t, tt.rule, tt.theirs, string(f.Take(conflict.Theirs)))
	}
}

func TestOnlyAWholeConflictCounts(t *testing.T) {
	for _, text := range []string{"a: b\n", "a: <<<<<<<\n", "<<<<<<< HEAD\nb\n=======\nc\n", "<<<<<<< HEAD\n>>>>>>> x\n"} {
		testutil.Same(t, text, nil, conflict.Parse([]byte(text)))
	}
}

func TestEachConflictKeepsItsPlace(t *testing.T) {
	f := conflict.Parse([]byte("<<<<<<<\na\n=======\nb\n>>>>>>>\n-\n<<<<<<<\nc\n=======\nd\n>>>>>>>\n"))
	testutil.Same(t, "the lines", []int{1, 7}, f.Starts)
	testutil.Same(t, "a side for each", "a\n-\nd\n", string(f.TakeEach([]conflict.Side{conflict.Ours, conflict.Theirs})))
	testutil.Same(t, "lines keep their numbers", "\n\n\nb\n\n-\n\n\n\nd\n\n", string(f.TakeInPlace(conflict.Theirs)))
}
