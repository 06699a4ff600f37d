package scan

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/pinspot/pinspot/internal/backend"
	"github.com/pinspot/pinspot/internal/input"
)

// ErrUnopened is why the members of an archive are passed over without Options.Deep.
var ErrUnopened = errors.New("archive")

// An Input is a whole file that is not opened by its path, such as an object in a store.
type Input struct {
	Path string
	// Content is read once from start to end, unless it is an *io.SectionReader.
	Content io.Reader
	// PassOver takes what is left unread on purpose, such as an archive with ErrUnopened.
	PassOver func(name string, cause error)
	// Report takes what keeps the input or a member from being read to its end. The scan goes on.
	Report func(Place, error)
}

// Input scans an input as Files scans a file: with Options.Deep, its members, names and hashes too.
// The error is that of ctx, of out, or a backend.CardError.
func (s *Scanner) Input(ctx context.Context, in Input, printer Printer, out io.Writer) (Stats, error) {
	if !s.options.Deep {
		return s.shallowInput(ctx, in, printer, out)
	}
	w := s.acquire()
	defer s.release(w)
	deep := deepScan{
		Input: in, ctx: ctx, worker: w, run: new(run), printer: printer, out: out,
		searchTogether: func(text source, sink Sink) (Stats, error) { return s.scanSource(ctx, text, sink) },
	}
	err := deep.scan(ctx)
	return deep.stats, err
}

func (s *Scanner) shallowInput(ctx context.Context, in Input, printer Printer, out io.Writer) (Stats, error) {
	place := Place{Path: in.Path}
	printer.Begin(place, out)
	head := headSink{Sink: printer}
	stats, err := s.Reader(ctx, in.Content, &head)
	stats.Files++
	if isFatal(ctx, err) {
		return stats, cmp.Or(ctx.Err(), err)
	}
	if err != nil {
		stats.FilesFailed++
		in.Report(place, err)
	}
	if s.leavesUnopened(head.data) {
		in.PassOver(in.Path, ErrUnopened)
	}
	matched, err := printer.End()
	if matched {
		stats.FilesMatched++
	}
	return stats, err
}

// Text is a quicker Input for a file that is in memory. It searches nothing, and returns false, unless that
// is small and plain, and neither an archive nor a part of a deep scan.
func (s *Scanner) Text(ctx context.Context, path string, text []byte, printer Printer, out io.Writer) (isSearched bool, err error) {
	if s.options.Deep || !s.isBare(text) {
		return false, nil
	}
	w := s.acquire()
	defer s.release(w)
	buffer := w.bufferOf(&w.pieces[0])
	if len(text) > len(buffer) {
		return false, nil
	}
	printer.Begin(Place{Path: path}, out)
	w.own.reset(ctx, nil, printer)
	w.searchAtOnce(&w.own, buffer[:copy(buffer, text)])
	_, err = printer.End()
	return true, cmp.Or(w.own.err, err)
}

// isBare reports whether text is all that there is to search in a file.
func (s *Scanner) isBare(text []byte) bool {
	head := text[:min(len(text), input.FormatHeadSize)]
	if input.Identify(head) == nil && !isUTF16(head) { // as for most, with one look at the formats
		return true
	}
	return s.IsPlain(head[:min(len(head), HeadSize)]) && !s.leavesUnopened(head)
}

// isFatal reports whether a search has ended for a cause that is not its input's.
func isFatal(ctx context.Context, err error) bool {
	return backend.IsCardError(err) || ctx.Err() != nil
}

// leavesUnopened reports whether only a deep scan sees into searched text that starts with head.
func (s *Scanner) leavesUnopened(head []byte) bool {
	format := input.Identify(head)
	return format != nil && !s.options.Raw && (format.IsArchive() || format.IsCompression())
}

// A headSink keeps as many of the first bytes as tell their format.
type headSink struct {
	Sink
	data []byte
}

func (h *headSink) Take(w *Window) bool {
	have := int64(len(h.data))
	if have < input.FormatHeadSize && w.Offset <= have {
		h.data = append(h.data, w.Bytes(have, input.FormatHeadSize)...)
	}
	return h.Sink.Take(w)
}
