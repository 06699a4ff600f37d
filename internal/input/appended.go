package input

import (
	"io"

	"github.com/pinspot/pinspot/internal/input/sevenzip"
)

// maxExtractor is more than the programs take that unpack a 7z or rar archive behind them.
const maxExtractor = 8 << 20

// FindAppended returns an archive that lies behind other data, as in a file that unpacks itself: zip behind
// anything, and 7z or rar behind a program. The offset is where the format's reader must start.
func FindAppended(content *io.SectionReader, isProgram bool) (format *Format, offset int64) {
	_, isZip := findZipDirectory(content)
	if isZip {
		return Identify([]byte(ZipMemberMagic)), 0
	}
	if !isProgram {
		return nil, 0
	}
	var searched searcher
	for _, magic := range [...]string{sevenzip.Magic, rarMagic} {
		within := Extent{0, min(content.Size(), maxExtractor)}
		for at := searched.index(content, magic, within); at >= 0; at = searched.index(content, magic, within) {
			format = IdentifyEmbedded(bytesAt(content, Extent{at, at + FormatHeadSize}))
			if format != nil {
				return format, at
			}
			within.Start = at + 1
		}
	}
	return nil, 0
}
