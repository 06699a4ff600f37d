// Package patternfile reads files that hold one pattern a line, as text or in hex.
//
// A file may be compressed, open with a byte-order mark, and end its lines with CRLF or CR.
package patternfile

import (
	"bytes"
	"fmt"
	"os"

	"github.com/pinspot/pinspot/internal/input"
	"github.com/pinspot/pinspot/internal/textfile"
)

// File is the content of a pattern file.
type File struct {
	// Patterns are in the order of their lines. None is empty.
	Patterns [][]byte
	// EmptyLine is the number of the first empty line of a text file, or 0. To grep and ripgrep
	// that is a pattern, which matches everywhere.
	EmptyLine int
	// PaddedLine is the number of the first line of a text file that ends in a space or a tab, or 0.
	// That is part of its pattern, though few editors show it.
	PaddedLine int
}

// Read reads the named file, or standard input for "-".
func Read(name string, hex bool) (File, error) {
	text, err := ReadText(name)
	if err != nil {
		return File{}, err
	}
	file, err := Parse(text, hex)
	if err != nil {
		return File{}, fmt.Errorf("%s: %w", name, err)
	}
	return file, nil
}

// Parse splits text into patterns, which share its memory. Hex is decoded in place, and may have
// empty lines and # comments.
func Parse(text []byte, hex bool) (File, error) {
	file := File{Patterns: make([][]byte, 0, bytes.Count(text, []byte{'\n'})+1)}
	number := 0
	for line := range bytes.Lines(text) {
		number++
		line = bytes.TrimSuffix(bytes.TrimSuffix(line, []byte{'\n'}), []byte{'\r'})
		if hex {
			var err error
			line, _, _ = bytes.Cut(line, []byte{'#'})
			line, err = DecodeHex(line)
			if err != nil {
				return File{}, fmt.Errorf("line %d: %w", number, err)
			}
		}
		switch {
		case len(line) > 0:
			file.Patterns = append(file.Patterns, line)
			if last := line[len(line)-1]; !hex && file.PaddedLine == 0 && (last == ' ' || last == '\t') {
				file.PaddedLine = number
			}
		case !hex && file.EmptyLine == 0:
			file.EmptyLine = number
		}
	}
	return file, nil
}

// ReadText returns the decompressed UTF-8 text of the named file, or of standard input for "-".
func ReadText(name string) ([]byte, error) {
	file := os.Stdin
	if name != "-" {
		var err error
		file, err = os.Open(name)
		if err != nil {
			return nil, err
		}
		defer file.Close() //nolint:errcheck // only read
	}
	data, err := readAll(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return Decode(data)
}

// Decode returns data as UTF-8 text whose lines end in LF or CRLF.
func Decode(data []byte) ([]byte, error) {
	text, err := textfile.Decode(data)
	if bytes.IndexByte(text, '\n') < 0 && bytes.IndexByte(text, '\r') >= 0 {
		text = bytes.ReplaceAll(text, []byte{'\r'}, []byte{'\n'}) // Excel's "CSV (Macintosh)"
	}
	return text, err
}

func readAll(file *os.File) ([]byte, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	content, err := input.Decompress(file)
	if err != nil {
		return nil, err
	}
	defer content.Close() //nolint:errcheck // only read
	return ListLimits.ReadAll(content, info.Size())
}
