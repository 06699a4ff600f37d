package decompress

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
	next, err := g.source.Peek(1)
	for err == nil && next[0] == 0 {
		_, _ = g.source.Discard(1) // cannot fail after Peek
		next, err = g.source.Peek(1)
	}
	if err != nil {
		return err
	}
	if next[0] != 0x1f {
		return errTrailingData
	}
	if err = g.member.Reset(g.source); errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}
