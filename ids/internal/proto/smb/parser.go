// Package smb gathers the files that SMB 2 and 3 read and write.
package smb

import (
	"encoding/binary"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

const framingSize = 4

// A Parser reads one connection. Each file is a transaction.
type Parser struct {
	skip  [2]int64 // the rest of a message whose start was read
	lost  [2]bool  // after a gap, until data starts with a message again
	files files
}

// New returns a parser for a connection.
func New() app.Parser { return &Parser{} }

// StartsMessage reports whether data starts with the framing and the magic of any version.
func StartsMessage(data []byte) bool {
	return len(data) >= 8 && data[4] >= 0xfd && string(data[5:8]) == "SMB"
}

// Parse implements app.Parser.
func (p *Parser) Parse(s *app.Session, dir app.Direction, data []byte) (used int) {
	if p.lost[dir] = p.lost[dir] && !StartsMessage(data); p.lost[dir] {
		return len(data)
	}
	for {
		if p.skip[dir] > 0 {
			n := min(p.skip[dir], int64(len(data)-used))
			p.skip[dir], used = p.skip[dir]-n, used+int(n)
		}
		rest := data[used:]
		if len(rest) < framingSize {
			return used
		}
		size := framingSize + int(binary.BigEndian.Uint32(rest)&0xffffff)
		needed := min(size, limit.MaxMessage)
		if len(rest) < needed {
			return used
		}
		p.files.readChain(s, dir, rest[framingSize:needed])
		p.skip[dir] = int64(size)
	}
}

// Gap implements app.Parser.
func (p *Parser) Gap(_ *app.Session, dir app.Direction, size int64) {
	if p.skip[dir] -= size; p.skip[dir] < 0 {
		p.skip[dir], p.lost[dir] = 0, true
	}
}

// End implements app.Parser.
func (p *Parser) End(s *app.Session, dir app.Direction, _ []byte) {
	p.files.finish(s, func(f *file) bool { return f.dir == dir })
}
