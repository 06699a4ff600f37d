// Package unpack takes a file apart for a search: through archives and compressions, within limits.
//
// Each byte of the file ends up in one [Part]. A member has its content and its name. What is left of an archive
// without those is its [Remains]: headers, comments, and whatever lies before, between and behind the members.
// So a search of the parts misses nothing that a search of the file finds, and finds nothing twice.
package unpack

import (
	"bytes"
	"context"
	"crypto"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/pinspot/pinspot/internal/input"
)

// Kind tells the parts that are files in their own right from the others.
type Kind int

// The kinds of part.
const (
	File    Kind = iota // has Content
	Entry               // a directory, a link or a member that cannot be read; its Remains are a link's target
	Archive             // has Remains, and comes after its members
)

// A Part is the file, or something in it. It is valid until the next one is asked for.
type Part struct {
	Kind       Kind
	Member     string // the path through all archives, or "" for the file itself
	Name       string // the path within the nearest archive
	StoredName string // as that archive spells it, or "" if the name is not in its header
	Suffix     string // that of the outermost compression, such as ".gz", or ""

	Content io.Reader // decompressed; the error of a read is the part's, and is not yielded too
	Head    []byte    // the first bytes of Content
	Size    int64     // of Content or Remains, or input.UnknownSize
	Remains *Remains

	layers []*layer // as it is stored, and then without each compression
}

// Options adjust a walk.
type Options struct {
	Hashes    []crypto.Hash // for [Part.Digests]
	ReadAhead bool          // unpack further members on another thread meanwhile
	Raw       bool          // yield the file as it is

	limits limits // tests make these small
}

// Walk yields the parts of a file, in order. The file is read once from start to end, unless it is an
// *io.SectionReader. With an error or an *input.Omission, only the Member of the part is set, and the walk goes on.
func Walk(ctx context.Context, file io.Reader, options Options) iter.Seq2[*Part, error] {
	if options.limits == (limits{}) {
		options.limits = usualLimits
	}
	return func(yield func(*Part, error) bool) {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		w := &walker{ctx: ctx, options: options, out: handover{yield: yield, stop: stop}}
		_, w.mayWait = file.(*io.SectionReader)
		w.visit(&Part{}, w.newLayer(file, input.UnknownSize), scope{limits: &w.options.limits})
	}
}

type walker struct {
	ctx     context.Context
	options Options
	out     handover
	mayWait bool // for more content before it yields any, which a slow pipe of text must be spared
}

func (w *walker) fail(part *Part, err error) { w.out.send(&Part{Member: part.Member}, err) }

func (w *walker) passOver(part *Part, cause error) {
	w.fail(part, &input.Omission{Name: part.Member, Cause: cause})
}

func (w *walker) visit(part *Part, content *layer, within scope) {
	part.layers = append(part.layers, content)
	defer content.close()
	format := input.Identify(content.head)
	switch {
	case w.options.Raw:
		w.plain(part, content)
	case format == nil || content.isUndecoded:
		w.unmarked(part, content, within)
	case !format.IsCompression() && !format.IsArchive():
		w.passOver(part, fmt.Errorf("what is packed in %s, a format that is not opened", format.Name()))
		w.plain(part, content)
	default:
		w.open(part, content, format, 0, within)
	}
}

// open takes content in a format that starts at offset.
func (w *walker) open(part *Part, content *layer, format *input.Format, offset int64, within scope) {
	inner, err := within.enter(content, format)
	if err == nil && format.IsArchive() && !format.IsSequential() {
		err = content.allowSeeking()
	}
	switch {
	case err != nil:
		w.fail(part, err)
		w.plain(part, content)
	case format.IsCompression():
		w.compressed(part, content, format, inner)
	case format.IsSequential():
		w.mayWait = true
		w.out.overlap(w.options.ReadAhead, func() { w.streamed(part, content, format, inner) })
	default:
		w.mayWait = true
		w.out.overlap(w.options.ReadAhead, func() { w.indexed(part, content, format, offset, inner) })
	}
}

func (w *walker) plain(part *Part, content *layer) {
	part.Kind, part.Content, part.Head, part.Size = File, content.reader(), content.head, content.knownSize()
	w.out.send(part, nil)
}

func (w *walker) compressed(part *Part, packed *layer, format *input.Format, within scope) {
	salvage := format.SalvageNested
	if within.depth == 1 {
		salvage = format.Salvage
	}
	decoder := salvage(packed.reader())
	defer decoder.Close() //nolint:errcheck // it only frees memory
	if part.Suffix == "" {
		part.Suffix = format.Suffix()
	}
	within.level++
	content := w.newLayer(&meter{ctx: w.ctx, source: decoder, within: within, isCharged: true}, input.UnknownSize)
	content.isUndecoded = decoder.GaveUp()
	w.visit(part, content, within)
}

var errLateArchive = errors.New("a zip archive at the end of a stream that starts as something else")

// unmarked takes content that starts as no format does, and looks for an archive behind that.
func (w *walker) unmarked(part *Part, content *layer, within scope) {
	isProgram := isProgram(content.head)
	if isProgram {
		_ = content.allowSeeking() // without that it is read as any other stream
	}
	if content.section == nil {
		tail := &tailReader{source: content.stream}
		content.stream = tail
		w.plain(part, content)
		if tail.isComplete && input.HasZipEnd(tail.data) {
			w.passOver(part, errLateArchive)
		}
		return
	}
	if isProgram || !content.isHeld || input.MayHaveZipEnd(content.held) {
		format, offset := input.FindAppended(content.section, isProgram)
		if format != nil {
			w.open(part, content, format, offset, within)
			return
		}
	}
	w.plain(part, content)
}

func isProgram(head []byte) bool {
	return bytes.HasPrefix(head, []byte("MZ")) || bytes.HasPrefix(head, []byte("\x7fELF")) || bytes.HasPrefix(head, []byte("#!"))
}

// A tailReader keeps the last bytes that were read through it.
type tailReader struct {
	source     io.Reader
	data       []byte
	isComplete bool
}

func (t *tailReader) Read(p []byte) (int, error) {
	const size = 4 << 10 // more than the comment of a zip archive takes, but for a freak
	n, err := t.source.Read(p)
	kept := t.data[max(0, len(t.data)-max(0, size-n)):]
	t.data = append(append(t.data[:0], kept...), p[max(0, n-size):n]...)
	t.isComplete = err == io.EOF
	return n, err
}

func memberPart(archive *Part, member input.File) *Part {
	return &Part{
		Member:     strings.TrimPrefix(member.Name, "/"),
		Name:       strings.TrimPrefix(member.Name, archive.Member+"/"),
		StoredName: member.StoredName(),
	}
}
