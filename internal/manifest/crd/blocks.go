package crd

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"hash/maphash"
)

// line is one of a YAML file, measured once, since a deep line is in many blocks.
type line struct {
	text    []byte
	indent  int
	isBlank bool
	// sum is that of the text after the indentation.
	sum uint64
}

var lineSeed = maphash.MakeSeed()

func linesOf(data []byte) []line {
	lines := make([]line, 0, bytes.Count(data, []byte("\n"))+1)
	for text := range bytes.Lines(data) {
		rest := bytes.TrimLeft(text, " ")
		isBlank := len(rest) == 0 || rest[0] == '\n' || string(rest) == "\r\n"
		lines = append(lines, line{text, len(text) - len(rest), isBlank, maphash.Bytes(lineSeed, rest)})
	}
	return lines
}

// block is a line, and the lines below it that are indented further.
type block struct {
	head line
	body []line
}

// blocksOf groups lines into blocks, and leaves none out.
func blocksOf(lines []line) (blocks []block) {
	for len(lines) > 0 {
		head := lines[0]
		end := 1
		for !head.isBlank && end < len(lines) && (lines[end].isBlank || lines[end].indent > head.indent) {
			end++
		}
		blocks = append(blocks, block{head, lines[1:end]})
		lines = lines[end:]
	}
	return blocks
}

// key returns the key of a head that has no value on its line, or "".
func (b block) key() string {
	key, hasNoValue := bytes.CutSuffix(bytes.TrimSpace(b.head.text), []byte(":"))
	if !hasNoValue {
		return ""
	}
	return string(key)
}

// sum is the same for equal bodies at any depth.
func (b block) sum() [sha256.Size]byte {
	sums := make([]byte, 0, len(b.body)*(8+2))
	for _, l := range b.body {
		sums = binary.LittleEndian.AppendUint64(sums, l.sum)
		sums = binary.AppendVarint(sums, int64(max(l.indent-b.head.indent, 0)))
	}
	return sha256.Sum256(sums)
}
