package input

import (
	"bufio"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
)

var errTrailingData = errors.New("other data follows the compressed stream")

// gzipMembers reads member after member. Unlike the library's own multistream mode it accepts
// the zeros with which tar and block devices pad a file, and it leaves other data unread.
type gzipMembers struct {
	source *bufio.Reader
	member *gzip.Reader
}

func openGzip(source *bufio.Reader) (io.ReadCloser, error) {
	member, err := gzip.NewReader(source)
	return io.NopCloser(&gzipMembers{source, member}), err
}

func (g *gzipMembers) Read(p []byte) (int, error) {
	for {
		g.member.Multistream(false)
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
	err := g.member.Reset(g.source)
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}
