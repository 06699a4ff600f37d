package mimeparts

import (
	"bytes"
	"iter"
)

// Fields returns the name and the value of each field of a header. A folded value keeps its line ends.
func Fields(block []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		for len(block) > 0 {
			size := fieldSize(block)
			name, value, ok := bytes.Cut(bytes.TrimRight(block[:size], "\r\n"), []byte(":"))
			if ok && !yield(bytes.TrimSpace(name), bytes.TrimLeft(value, " \t")) {
				return
			}
			block = block[size:]
		}
	}
}

// fieldSize returns that of the first line of a block, with the indented lines after it.
func fieldSize(block []byte) (size int) {
	for line := range bytes.Lines(block) {
		isIndented := line[0] == ' ' || line[0] == '\t'
		if size > 0 && !isIndented {
			break
		}
		size += len(line)
	}
	return size
}

// startsWithField tells a plain message from one in base64, which has no colon.
func startsWithField(entity []byte) bool {
	line, _, _ := bytes.Cut(entity, []byte("\n"))
	return bytes.Contains(line, []byte(":"))
}

// AppendJoined appends a value as Suricata unfolds it, without the first blank of each further line.
func AppendJoined(dst, value []byte) []byte { return appendUnfolded(dst, value, 1) }

// AppendDisplayed appends a value as a mail program shows it: unfolded, and with its encoded words decoded.
func AppendDisplayed(dst, value []byte) []byte {
	start := len(dst)
	dst = appendUnfolded(dst, bytes.TrimLeft(value, " \t\r\n"), 0)
	if !bytes.Contains(dst[start:], []byte("=?")) {
		return dst
	}
	return append(dst[:start], decodeWords(string(dst[start:]))...)
}

func appendUnfolded(dst, value []byte, indent int) []byte {
	skip := 0
	for line := range bytes.Lines(value) {
		dst = append(dst, bytes.TrimRight(line[skip:], "\r\n")...)
		skip = indent
	}
	return dst
}
