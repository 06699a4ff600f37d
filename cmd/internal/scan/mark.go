package scan

import (
	"bytes"

	"github.com/pinspot/pinspot/cmd/internal/scan/patternset"
)

// ByteOrderMark is that of UTF-8. Offsets count it, but it is no part of the first line.
const ByteOrderMark = "\xef\xbb\xbf"

// DropsMark reports whether that holds. A raw scan, and one for patterns in hex, sees all bytes.
func DropsMark(set *patternset.Set, raw bool) bool { return !raw && !set.Binary }

// textStart returns where in its data the text of a piece begins.
func (s *Scanner) textStart(p *piece) int {
	if p.offset == 0 && DropsMark(s.set, s.options.Raw) && bytes.HasPrefix(p.data, []byte(ByteOrderMark)) {
		return len(ByteOrderMark)
	}
	return 0
}
