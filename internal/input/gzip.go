package input

import (
	"bufio"
	"errors"
	"io"

	"github.com/pinspot/pinspot/internal/input/gzipmember"
)

var errTrailingData = errors.New("other data follows the compressed stream")

// gzipMembers reads member after member. It accepts
// the zeros with which tar and block devices pad a file, and it leaves other data unread.
type gzipMembers struct {
	source *bufio.Reader
	member gzipmember.Reader
}

func openGzip(source *bufio.Reader, _ uint64) (io.ReadCloser, error) {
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
