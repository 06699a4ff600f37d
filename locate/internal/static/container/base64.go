package container

import (
	"encoding/base64"
	"io"

	"github.com/pinspot/pinspot/internal/input"
)

// base64Magics returns how programs and the usual packings start when a script carries them as text.
func base64Magics() (magics [][]byte) {
	const bitsPerByte, bitsPerDigit = 8, 6
	for _, start := range []string{
		"\x7fELF", "MZ\x90\x00", "MZx\x00", "MZP\x00", // the linkers of Microsoft and GNU, of LLVM, and of Borland
		"\x1f\x8b\x08", "\xfd7zXZ", "\x28\xb5\x2f\xfd", "BZh91AY", input.ZipMemberMagic,
	} {
		digits := base64.RawStdEncoding.AppendEncode(nil, []byte(start))
		magics = append(magics, digits[:len(start)*bitsPerByte/bitsPerDigit])
	}
	return magics
}

func (w *walker) followBase64(f find) {
	var before [1]byte
	_, _ = f.file.ReadAt(before[:], f.offset-1) // it stays 0 at the start of the file
	if isBase64Digit(before[0]) {
		return
	}
	decoded := base64.NewDecoder(base64.RawStdEncoding, &base64Run{source: w.budget.meter(f.rest)})
	_, _ = w.embeddedStream(f.place(), decoded, decoderCost) // the magic may be there by chance
}

func isBase64Digit(b byte) bool {
	return 'A' <= b && b <= 'Z' || 'a' <= b && b <= 'z' || '0' <= b && b <= '9' || b == '+' || b == '/'
}

// A base64Run reads digits, across the ends of lines and any indentation, up to the first other byte.
type base64Run struct {
	source io.Reader
	ended  bool
}

func (r *base64Run) Read(p []byte) (kept int, err error) {
	if r.ended {
		return 0, io.EOF
	}
	n, err := r.source.Read(p)
	for _, b := range p[:n] {
		switch {
		case isBase64Digit(b):
			p[kept] = b
			kept++
		case b != ' ' && b != '\t' && b != '\r' && b != '\n':
			r.ended = true
			return kept, nil
		}
	}
	return kept, err
}
