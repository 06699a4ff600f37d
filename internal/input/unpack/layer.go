package unpack

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"

	"github.com/pinspot/pinspot/internal/input"
)

// A layer is the bytes of a part at one stage of unpacking. They are held in memory if they are few. Otherwise
// they pass by once, and are hashed on the way.
type layer struct {
	head    []byte
	section *io.SectionReader // nil if they cannot be read in any order
	err     error             // what cut the section short

	isHeld bool
	held   []byte

	passage *passage
	stream  io.Reader // what is left of the passage
	spool   *os.File

	digester    *digester
	isUndecoded bool // they look compressed, and are not
}

// newLayer is given the size that a header claims.
func (w *walker) newLayer(content io.Reader, size int64) *layer {
	l := &layer{digester: newDigester(w.options.Hashes), stream: content}
	if section, isSection := content.(*io.SectionReader); isSection {
		size = section.Size()
		l.section = section
		l.stream = io.NewSectionReader(section, 0, size)
	}
	if w.mayWait && size < maxHeld && l.hold(size) {
		l.digester.addLast(l.held, w.out.isAhead())
		return l
	}
	l.passage = &passage{ctx: w.ctx, source: l.stream, digester: l.digester}
	stream := bufio.NewReader(l.passage)
	l.head = bytes.Clone(input.PeekHead(stream))
	l.stream = stream
	return l
}

// hold reports whether all of the stream fits in memory. If not, the stream is as it was.
func (l *layer) hold(claimedSize int64) bool {
	const maxTrusted = 1 * mib
	room := bytes.NewBuffer(make([]byte, 0, max(0, min(claimedSize, maxTrusted))+bytes.MinRead))
	size, err := room.ReadFrom(io.LimitReader(l.stream, maxHeld))
	if size == maxHeld && err == nil {
		l.stream = io.MultiReader(room, l.stream)
		return false
	}
	l.isHeld, l.held, l.err = true, room.Bytes(), err
	l.head = l.held[:min(size, input.FormatHeadSize)]
	l.section = io.NewSectionReader(bytes.NewReader(l.held), 0, size)
	return true
}

// allowSeeking gives the layer a section, or else leaves its stream as it was.
func (l *layer) allowSeeking() (err error) {
	if l.section != nil || l.hold(input.UnknownSize) {
		return nil
	}
	l.spool, err = newSpool()
	if err != nil {
		return err
	}
	var size int64
	size, l.err = io.Copy(l.spool, l.stream)
	l.section = io.NewSectionReader(l.spool, 0, size)
	return nil
}

func newSpool() (*os.File, error) {
	file, err := input.NewTemporary()
	if err != nil {
		return nil, fmt.Errorf("it needs a temporary file (TMPDIR says where): %v", err) //nolint:errorlint // the path is not the input's
	}
	return file, nil
}

func (l *layer) close() {
	if l.spool != nil {
		_ = l.spool.Close() // nothing in it is kept
	}
}

// reader can be called once.
func (l *layer) reader() io.Reader {
	switch {
	case !l.isHeld && l.spool == nil:
		return l.stream
	case l.err == nil:
		return io.NewSectionReader(l.section, 0, l.section.Size())
	}
	return io.MultiReader(io.NewSectionReader(l.section, 0, l.section.Size()), input.Failure{Err: l.err})
}

func (l *layer) knownSize() int64 {
	if l.section == nil {
		return input.UnknownSize
	}
	return l.section.Size()
}

func (l *layer) sizeSoFar() int64 {
	if l.section == nil {
		return l.passage.size
	}
	return l.section.Size()
}

// A passage counts and hashes what is read through it, and repeats its first error.
type passage struct {
	ctx      context.Context
	source   io.Reader
	digester *digester
	size     int64
	err      error
}

func (p *passage) Read(data []byte) (n int, err error) {
	if p.err == nil {
		p.err = p.ctx.Err()
	}
	if p.err != nil {
		return 0, p.err
	}
	n, p.err = p.source.Read(data)
	p.size += int64(n)
	p.digester.add(data[:n])
	return n, p.err
}
