// Package scan runs a set of patterns over files, streams and byte ranges, on several threads and
// in bounded memory, with results that depend on neither the threads nor the back end.
//
// An input is cut into pieces. A piece owns the matches that end in it, and is read with enough of
// its neighbours to find and confirm them. Workers read and search pieces in any order, and
// whoever completes the next one due hands it to the input's Sink. Files puts a second order on
// top of that: workers take whole files, and each file's output waits for that of the earlier ones.
//
//	input -> file -> source -> piece -> worker -> run -> Sink (render) -> output
package scan

import (
	"bytes"
	"cmp"
	"context"
	"crypto"
	"io"
	"runtime"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"github.com/pinspot/pinspot/cmd/internal/scan/patternset"
	"github.com/pinspot/pinspot/internal/backend"
	"github.com/pinspot/pinspot/internal/input"
	"github.com/pinspot/pinspot/internal/ioc"
)

// Hit is a confirmed occurrence of a pattern.
type Hit struct {
	Start, End int64 // End is exclusive
	Line       int64 // of Start, from 1; set only with Options.LineNumbers
	Pattern    int   // the id of the first of the patterns that are the same: see [patternset.Set.Duplicates]
	Form       ioc.Form
	IsDoubtful bool // its neighbours could be part of it
}

// Window is a step of progress through an input. It is valid during the call that it is given to.
type Window struct {
	// Data is the input from Offset. It reaches from at least MaxLen-1 bytes before the previous
	// window's Done, or the start of the input, to at least Done.
	Data   []byte
	Offset int64
	// Hits are all those that end after the previous window's Done, up to this one's. They are in
	// order of End, and the sink may change them.
	Hits      []Hit
	Done      int64
	LineFeeds int64 // before Done; set only with Options.LineNumbers
	Last      bool
}

// Bytes returns the input from start to end. That is cut short only if the file has shrunk.
func (w *Window) Bytes(start, end int64) []byte {
	size := int64(len(w.Data))
	return w.Data[min(start-w.Offset, size):min(end-w.Offset, size)]
}

// Sink takes the windows of one input, in order and one at a time, on any goroutine.
type Sink interface {
	// Take returns false to end the scan of this input.
	Take(w *Window) bool
}

// Options adjust a scanner. The zero value finds every match, on every core.
type Options struct {
	Threads     int
	Boundary    Boundary
	LineNumbers bool
	Wanted      Wanted
	Deep        bool   // open archives, compare hashes and names, and read base64
	Context     int    // how many bytes of its line a window must hold on each side of a hit
	OnCRLF      func() // if not nil, is told on any goroutine of a match that only a CR keeps from being a Line
	Raw         bool   // neither decompress input nor convert it from UTF-16

	pieceSize, maxHits, maxWeight int // tests make these small
}

// Wanted says which hits a sink needs. It may get more.
type Wanted int

// Fewer hits are less work where matches are dense.
const (
	EveryHit     Wanted = iota
	Leftmost            // those that win if, from the end of the last, the first start and then the least id wins
	FirstOfLine         // up to the first that is not doubtful
	FirstOfInput        // likewise
)

// Stats count what a scan did.
type Stats struct {
	Files, FilesMatched, FilesFailed int64
	Bytes                            int64 // searched, after decompression
	Hits                             int64
	LineFeeds                        int64 // set only with Options.LineNumbers
}

func (s *Stats) add(other Stats) {
	s.Files += other.Files
	s.FilesMatched += other.FilesMatched
	s.FilesFailed += other.FilesFailed
	s.Bytes += other.Bytes
	s.Hits += other.Hits
	s.LineFeeds += other.LineFeeds
}

// Scanner is safe for concurrent use, and reuses its buffers from one scan to the next.
type Scanner struct {
	set     *patternset.Set
	options Options
	backend *backend.Backend
	engine  *backend.Scanner // nil if the set has no matcher
	geometry
	nesting       nesting
	hasSeenBase64 atomic.Bool
	hashes        func() []crypto.Hash // that a deep scan computes

	mu   sync.Mutex
	idle []*worker
}

// geometry is the shape of a piece: what it owns, and what it borrows from its neighbours.
type geometry struct {
	before, after int
	fixedSize     int // if not zero; otherwise a piece fills its buffer
	maxLen        int
	lineIsEnough  bool // a slow pipe is not waited on for what follows a line feed
}

func geometryOf(set *patternset.Set, options Options) geometry {
	var before, after int
	switch {
	case set.HasIndicators():
		before, after = patternset.ContextBefore, patternset.ContextAfter
	case options.Boundary != Anywhere:
		before, after = utf8.UTFMax, utf8.UTFMax
	}
	g := geometry{
		before:       set.MaxLen() - 1 + max(before, options.Context),
		after:        max(after, options.Context),
		fixedSize:    options.pieceSize,
		maxLen:       set.MaxLen(),
		lineIsEnough: !set.MultiLine || after == 0, // Context stops at a line feed
	}
	if g.fixedSize == 0 {
		g.before = (g.before + cacheLine - 1) &^ (cacheLine - 1)
	}
	return g
}

// bufferSize grows when a GPU takes over.
func (s *Scanner) bufferSize() int {
	size := defaultPieceSize
	if s.engine != nil {
		size = s.engine.ChunkSize()
	}
	size = cmp.Or(s.fixedSize, max(size, minPieceToOverlap*s.before))
	return max(s.before+size+s.after, HeadSize)
}

const (
	defaultPieceSize = 256 << 10
	defaultMaxHits   = 128 << 10
	maxThreads       = 1024
	// A piece is at least this many times its overlap, to bound what is searched twice.
	minPieceToOverlap = 4
	// Reads start on a cache line, as buffers do. Otherwise the kernel's copy can run at half speed.
	cacheLine = 64
)

// New prepares a scanner for set. It must be closed before b.
func New(set *patternset.Set, b *backend.Backend, options Options) (*Scanner, error) {
	if options.Threads <= 0 {
		options.Threads = runtime.GOMAXPROCS(0)
	}
	options.Threads = min(options.Threads, maxThreads)
	if options.maxHits == 0 {
		options.maxHits = defaultMaxHits
	}
	s := &Scanner{set: set, options: options, backend: b}
	s.geometry = geometryOf(set, options)
	s.hashes = sync.OnceValue(s.listHashes)
	if set.Matcher() != nil {
		prepared, err := b.Prepare(set.Matcher())
		if err != nil {
			return nil, err
		}
		s.engine = prepared
	}
	return s, nil
}

// Engine names what does the matching.
func (s *Scanner) Engine() string {
	if s.engine == nil {
		return "none"
	}
	return s.engine.Engine()
}

// Close frees what the scanner holds on a GPU.
func (s *Scanner) Close() error {
	if s.engine == nil {
		return nil
	}
	return s.engine.Close()
}

// Reader scans the content of r, decompressed if need be. After an error in the input, the sink
// has had all that came before it.
func (s *Scanner) Reader(ctx context.Context, r io.Reader, sink Sink) (Stats, error) {
	head, err := io.ReadAll(io.LimitReader(r, HeadSize))
	if err != nil {
		r = input.Failure{Err: err}
	}
	r = io.MultiReader(bytes.NewReader(head), r)
	if s.IsPlain(head) { // which spares a small file the decoder's buffers
		return s.scanSource(ctx, newStream(s.geometry, r), sink)
	}
	content, err := s.decode(r)
	if err != nil {
		return Stats{}, err
	}
	defer content.Close() //nolint:errcheck // only read
	return s.scanSource(ctx, newStream(s.geometry, content), sink)
}

// Range scans part of an input of the given size, as it is: see IsPlain. It finds the matches
// whose last byte lies from start up to end, so ranges that tile an input find each match once.
//
// Offsets count from the start of the input, and lines from the start of the range: to get a
// line's number, add the Stats.LineFeeds of the ranges before.
func (s *Scanner) Range(ctx context.Context, r io.ReaderAt, size, start, end int64, sink Sink) (Stats, error) {
	return s.scanSource(ctx, &sections{geometry: s.geometry, reader: r, total: size, start: start, end: min(end, size)}, sink)
}

// StreamRange is Range for an input where each read is dear, as over a network. It opens the range
// once, with its margins, and reads it from start to end.
func (s *Scanner) StreamRange(ctx context.Context, open func(from, to int64) (io.Reader, error), size, start, end int64, sink Sink) (Stats, error) {
	from := max(0, start-int64(s.before))
	r, err := open(from, min(end+int64(s.after), size))
	if err != nil {
		return Stats{}, err
	}
	return s.scanSource(ctx, &stream{geometry: s.geometry, reader: r, offset: from, owned: start, end: end}, sink)
}

// scanSource starts more threads only once it sees that there is a second piece.
func (s *Scanner) scanSource(ctx context.Context, text source, sink Sink) (Stats, error) {
	var r run
	var helpers sync.WaitGroup
	work := func() {
		w := s.acquire()
		defer s.release(w)
		r.work(w)
	}
	r.reset(ctx, sourceFunc(func(buffer []byte) (extent, bool) {
		e, more := text.next(buffer)
		if more && e.number == 0 && !e.last {
			for range s.options.Threads - 1 {
				helpers.Go(work)
			}
		}
		return e, more
	}), sink)
	work()
	helpers.Wait()
	return r.stats, r.err
}

// acquire returns an idle worker, or else a new one.
func (s *Scanner) acquire() *worker {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.idle) == 0 {
		return newWorker(s)
	}
	w := s.idle[len(s.idle)-1]
	s.idle = s.idle[:len(s.idle)-1]
	return w
}

func (s *Scanner) release(w *worker) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.idle = append(s.idle, w)
}
