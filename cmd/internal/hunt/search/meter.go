package search

import (
	"io"
	"sync/atomic"
)

// Position is how far an attempt has come. Any goroutine may read it meanwhile.
type Position struct {
	bytes, files atomic.Int64
}

// Load returns the bytes, as stored, and the files that the attempt has passed.
func (p *Position) Load() (bytes, files int64) { return p.bytes.Load(), p.files.Load() }

// meter stands between storage and an engine, for one file. It moves a Position on, and remembers an
// error of storage, which the engine may take for a fault in the file, or for its end.
type meter struct {
	position *Position
	err      atomic.Pointer[error]
}

func (m *meter) note(err error) error {
	if err != nil && err != io.EOF { //nolint:errorlint // only a bare EOF is a clean end
		fault := err // only this copy goes to the heap
		m.err.CompareAndSwap(nil, &fault)
	}
	return err
}

// stop comes before the file is closed, since an engine that reads ahead may still be at it.
func (m *meter) stop() { m.err.CompareAndSwap(nil, new(error)) }

func (m *meter) fault() error {
	if err := m.err.Load(); err != nil {
		return *err
	}
	return nil
}

func (m *meter) count(n int, err error) (int, error) {
	m.position.bytes.Add(int64(n))
	return n, m.note(err)
}

// around keeps a section a section, which an engine may read at random.
func (m *meter) around(r io.Reader) io.Reader {
	if section, ok := r.(*io.SectionReader); ok {
		return io.NewSectionReader(meteredReaderAt{m, section}, 0, section.Size())
	}
	return meteredReader{m, r}
}

type meteredReader struct {
	*meter
	source io.Reader
}

func (m meteredReader) Read(p []byte) (int, error) { return m.count(m.source.Read(p)) }

type meteredReaderAt struct {
	*meter
	source io.ReaderAt
}

func (m meteredReaderAt) ReadAt(p []byte, offset int64) (int, error) {
	return m.count(m.source.ReadAt(p, offset))
}
