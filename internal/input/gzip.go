package input

import (
	"bufio"
	"io"

	"github.com/pinspot/pinspot/internal/input/gzipmember"
	"github.com/pinspot/pinspot/internal/input/xz"
)

var errTrailingData = xz.ErrTrailingData

// gzipMembers reads member after member. It accepts
// the zeros with which tar and block devices pad a file, and it leaves other data unread.
type gzipMembers struct {
	source *bufio.Reader
	member gzipmember.Reader
}

func openGzip(source *bufio.Reader, _ int) (io.ReadCloser, error) {
	g := &gzipMembers{source: source}
	return io.NopCloser(g), g.member.Reset(source)
}

func (g *gzipMembers) Read(p []byte) (int, error) {
	for {
		n, err := g.member.Read(p)
		if err != io.EOF { //nolint:errorlint // only a bare EOF is a clean end
			return n, err
		}
		if n > 0 {
			return n, nil
		}
		if err := g.nextMember(); err != nil {
			return 0, err
		}
	}
}

func (g *gzipMembers) nextMember() error {
	const firstMagicByte = 0x1f
	if err := skipZeros(g.source); err != nil {
		return err
	}
	next, _ := g.source.Peek(1) // skipZeros has seen it
	if next[0] != firstMagicByte {
		return errTrailingData
	}
	return g.member.Reset(g.source)
}

// skipZeros returns io.EOF if nothing else follows.
func skipZeros(source *bufio.Reader) error {
	for {
		b, err := source.ReadByte()
		if err != nil {
			return err
		}
		if b != 0 {
			return source.UnreadByte()
		}
	}
}
