package unpack

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"io"
	"os"
	"slices"

	"github.com/klauspost/compress/s2"

	"github.com/pinspot/pinspot/internal/input"
)

// recentSize is how much of what came before a member is still at hand when its labels become known.
const recentSize = 64 * kib

// A recorder is the bookkeeper of an archive that passes by once. What is read through it between two members
// it keeps, compressed, since the headers of a million members take a gigabyte.
type recorder struct {
	source     io.Reader
	remains    Remains
	isInMember bool
	recent     []byte // not yet in the remains

	packer *s2.Writer
	store  store
}

func newRecorder(source io.Reader) *recorder {
	r := &recorder{source: bufio.NewReaderSize(source, recentSize)}
	r.packer = s2.NewWriter(&r.store, s2.WriterConcurrency(1), s2.WriterBlockSize(recentSize))
	return r
}

func (r *recorder) Read(p []byte) (int, error) {
	n, err := r.source.Read(p)
	if r.isInMember {
		r.skip(p[:n])
		return n, err
	}
	if len(r.recent) > 2*recentSize {
		r.keep(r.recent[:len(r.recent)-recentSize])
		r.recent = slices.Delete(r.recent, 0, len(r.recent)-recentSize)
	}
	r.recent = append(r.recent, p[:n]...)
	return n, err
}

func (r *recorder) keep(data []byte) {
	_, _ = r.packer.Write(data) // Close has the error again
	r.remains.size += int64(len(data))
}

func (r *recorder) skip(data []byte) {
	start := r.remains.size
	r.remains.size += int64(len(data))
	r.remains.addHole(hole{input.Extent{Start: start, End: r.remains.size}, countLines(data)})
}

func (r *recorder) begin(member input.File) {
	rest := r.recent
	upTo := func(offset int64) (data []byte) {
		size := max(0, min(offset-r.remains.size, int64(len(rest))))
		data, rest = rest[:size], rest[size:]
		return data
	}
	for _, label := range slices.SortedFunc(slices.Values(member.Labels()), byStart) {
		r.keep(upTo(label.Start))
		r.skip(upTo(label.End))
	}
	r.keep(rest)
	r.recent, r.isInMember = r.recent[:0], true
}

func (r *recorder) end(input.File, bool) { r.isInMember = false }

// finish records whatever the archive's reader has left.
func (r *recorder) finish(ctx context.Context) (*Remains, error) {
	_, _ = io.Copy(io.Discard, &meter{ctx: ctx, source: r}) // a reader that leaves anything has told why
	r.keep(r.recent)
	r.remains.kept = func() io.Reader { return s2.NewReader(r.store.reader(), s2.ReaderMaxBlockSize(recentSize)) }
	if err := cmp.Or(r.packer.Close(), r.store.err); err != nil {
		return &Remains{kept: r.remains.kept}, err
	}
	return &r.remains, nil
}

func (r *recorder) close() {
	if r.store.spool != nil {
		_ = r.store.spool.Close() // nothing in it is kept
	}
}

// A store holds its first bytes in memory, and the others in a temporary file.
type store struct {
	first   []byte
	spool   *os.File
	spooled int64
	err     error
}

func (s *store) Write(p []byte) (n int, err error) {
	if len(s.first) < maxHeld {
		s.first = append(s.first, p...)
		return len(p), nil
	}
	if s.spool == nil && s.err == nil {
		s.spool, s.err = newSpool()
	}
	if s.err == nil {
		n, s.err = s.spool.Write(p)
		s.spooled += int64(n)
	}
	return n, s.err
}

func (s *store) reader() io.Reader {
	return io.MultiReader(bytes.NewReader(s.first), io.NewSectionReader(s.spool, 0, s.spooled))
}
