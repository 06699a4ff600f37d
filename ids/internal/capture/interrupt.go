package capture

import (
	"context"
	"io"
)

// interruptible returns the content of r in a reader that fails as soon as ctx is done, even if r blocks.
// It reads a little ahead.
func interruptible(ctx context.Context, r io.Reader) io.Reader {
	const bufferSize = 256 << 10
	out, in := io.Pipe()
	context.AfterFunc(ctx, func() { in.CloseWithError(ctx.Err()) })
	go func() {
		_, err := io.CopyBuffer(in, struct{ io.Reader }{r}, make([]byte, bufferSize))
		in.CloseWithError(err)
	}()
	return out
}
