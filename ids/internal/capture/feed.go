package capture

import (
	"context"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pinspot/pinspot/internal/input"
)

// A feed reads and decompresses on a goroutine of its own. So a batch gets all that has come so far,
// without waiting for more, and the end of a context breaks a read that blocks.
type feed struct {
	ctx    context.Context
	pieces chan *piece
	first  *piece // partly taken
}

type piece struct {
	room [64 << 10]byte
	data []byte
	err  error // comes after the data
}

var idlePieces = sync.Pool{New: func() any { return new(piece) }}

// A counter counts the bytes of a reader.
type counter struct {
	io.Reader
	total *atomic.Int64
}

func (c counter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.total.Add(int64(n))
	return n, err
}

func startFeed(ctx context.Context, r io.Reader) *feed {
	const ahead = 64
	f := &feed{ctx: ctx, pieces: make(chan *piece, ahead)}
	go func() {
		content, err := input.Decompress(r)
		if err != nil {
			f.pieces <- &piece{err: err}
			return
		}
		defer content.Close() //nolint:errcheck // it only frees the decoder
		for err == nil && ctx.Err() == nil {
			p := idlePieces.Get().(*piece)
			var n int
			n, err = content.Read(p.room[:])
			p.data = p.room[:n]
			p.err = err
			select {
			case f.pieces <- p:
			case <-ctx.Done():
			}
		}
	}()
	return f
}

// read waits only for its first byte, and returns none if the timeout comes first. That may be nil.
func (f *feed) read(into []byte, timeout <-chan time.Time) (n int, err error) {
	for n < len(into) {
		if f.first == nil && !f.next(n == 0, timeout) {
			if n == 0 {
				err = f.ctx.Err()
			}
			break
		}
		taken := copy(into[n:], f.first.data)
		n += taken
		f.first.data = f.first.data[taken:]
		if len(f.first.data) > 0 {
			break
		}
		if f.first.err != nil {
			return n, f.first.err
		}
		idlePieces.Put(f.first)
		f.first = nil
	}
	return n, err
}

func (f *feed) next(wait bool, timeout <-chan time.Time) bool {
	if len(f.pieces) > 0 {
		f.first = <-f.pieces
	} else if wait {
		select {
		case f.first = <-f.pieces:
		case <-timeout:
		case <-f.ctx.Done():
		}
	}
	return f.first != nil
}
