package scan

import (
	"bufio"
	"bytes"
	"context"
	"crypto/md5"  //nolint:gosec // feeds list these
	"crypto/sha1" //nolint:gosec // and these
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"strings"

	"github.com/pinspot/pinspot/internal/input"
	"github.com/pinspot/pinspot/internal/ioc"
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
// The error is that of ctx, of out, or an EngineError.
func (s *Scanner) Input(ctx context.Context, in Input, printer Printer, out io.Writer) (Stats, error) {
	var total Stats
	var visit func(place Place, content io.Reader, depth int) error
	visit = func(place Place, content io.Reader, depth int) error {
		fail := func(err error) {
			total.FilesFailed++
			in.Report(place, err)
		}
		hashes := map[ioc.Form]hash.Hash{ioc.FileMD5: md5.New(), ioc.FileSHA1: sha1.New(), ioc.FileSHA256: sha256.New()} //nolint:gosec // see above
		var stored bytes.Buffer
		if s.options.Deep {
			content = io.TeeReader(content, io.MultiWriter(&stored, hashes[ioc.FileMD5], hashes[ioc.FileSHA1], hashes[ioc.FileSHA256]))
		}
		decoded, err := s.decode(content)
		if err != nil {
			fail(err)
			return nil
		}
		defer decoded.Close() //nolint:errcheck // only read
		source := bufio.NewReader(decoded)
		head, _ := source.Peek(input.FormatHeadSize) // a later read gives the error again
		isArchive := !s.options.Raw && input.IsArchive(head)
		if isArchive && !s.options.Deep {
			in.PassOver(place.String(), ErrUnopened)
		}
		const maxDepth = 16
		if isArchive && s.options.Deep && depth < maxDepth {
			data, err := io.ReadAll(source)
			if err != nil {
				fail(err)
			}
			for member, err := range input.Members(place.String(), data, nil) {
				if err != nil {
					fail(fmt.Errorf("%s: %w", member.Name, err))
					continue
				}
				content, _ := member.Open() // a member is open already
				if err := visit(Place{in.Path, strings.TrimPrefix(member.Name, in.Path+"/")}, content, depth+1); err != nil {
					return err
				}
			}
			return nil
		}
		printer.Begin(place, out)
		stats, err := s.scanSource(ctx, newStream(s.geometry, source), printer)
		total.add(stats)
		total.Files++
		if _, isEngine := errors.AsType[EngineError](err); isEngine || ctx.Err() != nil {
			return err
		}
		if err != nil {
			fail(err)
		}
		if s.options.Deep && s.set.HasIndicators() {
			for _, id := range s.set.FindName(place.String()) {
				total.Hits++
				printer.TakeWhole(Hit{Pattern: id, Form: ioc.FileName})
			}
			for form, sum := range hashes {
				if id, found := s.set.FindDigest(sum.Sum(nil)); found {
					total.Hits++
					printer.TakeWhole(Hit{End: int64(stored.Len()), Pattern: id, Form: form})
				}
			}
		}
		matched, err := printer.End()
		if matched {
			total.FilesMatched++
		}
		return err
	}
	err := visit(Place{Path: in.Path}, in.Content, 0)
	return total, err
}
