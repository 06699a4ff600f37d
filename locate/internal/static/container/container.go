// Package container finds the programs in a file: the file itself, the members of archives and
// libraries, what is compressed, and what is embedded in other bytes, to any depth within limits.
// All of that happens in memory.
package container

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/pinspot/pinspot/internal/input"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
)

const scriptMagic = "#!"

// A Place is a file, or something in it.
type Place struct {
	Name  string // the file's, then /MEMBER or @OFFSET for each step inward; compression adds nothing
	Depth int    // the number of those steps, and of compressions
}

func (p Place) inner(name string) Place { return Place{name, p.Depth + 1} }

func (p Place) at(offset int64) Place { return p.inner(fmt.Sprintf("%s@%#x", p.Name, offset)) }

// A Visitor is told of all that may hold code.
type Visitor interface {
	// Program must not keep the file. If it returns an error, the walk ends with that as its cause.
	Program(Place, *object.File) error
	// Unread is for what could not be opened. The cause may start with its name.
	Unread(place Place, cause error)
	// Skimmed says that data went unsearched for [Options.Skim].
	Skimmed()
}

// A File is what a walk starts from.
type File struct {
	Name    string
	Content *io.SectionReader
	// IsOnDisk says that Name is its path, so that its debug file and its source may be read too.
	IsOnDisk bool
}

// Options narrow a walk.
type Options struct {
	// Skim leaves the rest of a file's packed data unsearched once skimAfter bytes of it have been.
	// Packed data is what starts as no program, script or archive does.
	Skim bool
	// MaxWork lowers the limit on work, unless it is 0.
	MaxWork int64
}

// Walk visits all that a file holds. A visitor that hears nothing has a file with no program in it.
func Walk(ctx context.Context, file File, options Options, visitor Visitor) {
	walk(ctx, file, limitsFor(file.Content.Size(), options), visitor)
}

func walk(ctx context.Context, file File, bounds limits, visitor Visitor) {
	w := &walker{visitor: visitor, isOnDisk: file.IsOnDisk, budget: newBudget(ctx, bounds)}
	defer w.budget.close()
	top := Place{Name: file.Name}
	w.stored(top, file.Content)
	if w.budget.end != nil {
		visitor.Unread(top, w.budget.end)
	}
}

type walker struct {
	visitor  Visitor
	isOnDisk bool
	budget   *budget
	mapped   object.Mapped // in the dump that is being searched
}

// unread passes over the end of the budget, of which Walk tells once.
func (w *walker) unread(place Place, cause error) {
	switch {
	case w.budget.end != nil && errors.Is(cause, w.budget.end):
	case cause == io.ErrUnexpectedEOF: //nolint:errorlint // only a bare one says nothing
		w.visitor.Unread(place, errors.New("it is cut short"))
	default:
		w.visitor.Unread(place, cause)
	}
}

// enter reports whether there is room for one more part.
func (w *walker) enter(place Place) bool {
	if place.Depth > maxDepth {
		w.unread(place, errTooDeep)
		return false
	}
	return w.budget.spend(partCost)
}

// stored visits content that can be read in any order.
func (w *walker) stored(place Place, content *io.SectionReader) {
	head := make([]byte, input.FormatHeadSize)
	n, err := content.ReadAt(head, 0)
	head = head[:n]
	format := input.Identify(head)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		w.unread(place, err)
	case isProgram(head):
		outer := w.mapped
		w.mapped = w.program(place, content)
		w.search(place, content, input.Extent{Start: 1, End: content.Size()})
		w.mapped = outer
	case format == nil:
		w.search(place, content, input.Extent{End: content.Size()})
	case format.IsCompression():
		w.compressed(place, io.NewSectionReader(content, 0, content.Size()))
	case format.IsArchive():
		w.archive(place, format, content)
	default:
		w.unread(place, notOpened(format))
		w.search(place, content, input.Extent{Start: 1, End: content.Size()})
	}
}

func isProgram(head []byte) bool {
	return object.HasKnownFormat(head[:min(len(head), object.HeadSize)])
}

func notOpened(format *input.Format) error {
	return fmt.Errorf("its format, %s, is not opened", format.Name())
}

// streamed visits content that can be read only once.
func (w *walker) streamed(place Place, content io.Reader) {
	if !w.enter(place) {
		return
	}
	source := bufio.NewReaderSize(w.budget.meter(content), input.FormatHeadSize)
	head, _ := source.Peek(input.FormatHeadSize) // the meter gives any error again
	format := input.Identify(head)
	switch {
	case isProgram(head), bytes.HasPrefix(head, []byte(scriptMagic)):
	case format == nil:
		w.data(place, source)
		return
	case format.IsCompression():
		w.compressed(place, source)
		return
	case format.IsSequential():
		w.members(place, format.MembersOfStream(place.Name, source))
		return
	}
	held, err := w.budget.hold(source)
	defer held.release()
	if err != nil {
		w.unread(place, err)
	}
	w.stored(place, held.section())
}

// data searches a stream that starts as nothing in particular, unless the file is being skimmed.
func (w *walker) data(place Place, content io.Reader) {
	allowance := w.budget.left.data
	held, err := w.budget.hold(io.LimitReader(content, allowance))
	defer held.release()
	w.budget.left.data -= held.size
	if held.size == allowance {
		w.visitor.Skimmed()
		return
	}
	if err != nil {
		w.unread(place, err)
	}
	w.search(place, held.section(), input.Extent{End: held.size})
}

// skims reports whether to pass over a member by its name. Java's classes are so many that even
// their first bytes would be much of a sweep's work.
func (w *walker) skims(member string) bool {
	isSkimmed := w.budget.left.data == 0 && strings.HasSuffix(member, ".class")
	if isSkimmed {
		w.visitor.Skimmed()
	}
	return isSkimmed
}

func (w *walker) compressed(place Place, packed io.Reader) {
	content, err := input.DecompressFrugally(packed)
	if err != nil {
		w.unread(place, err)
		return
	}
	defer content.Close() //nolint:errcheck // it only frees memory
	w.streamed(place.inner(place.Name), content)
}

func (w *walker) program(place Place, content *io.SectionReader) (mapped object.Mapped) {
	w.load(place, func() (file *object.File, err error) {
		if place.Depth == 0 && w.isOnDisk {
			file, err = object.Open(place.Name)
		} else {
			file, err = object.NewFile(content, place.Name)
		}
		if err == nil {
			mapped = file.Mapped()
		}
		return file, err
	})
	return mapped
}

func (w *walker) load(place Place, open func() (*object.File, error)) {
	// The file may be hostile, and the standard library's readers do not promise to withstand that.
	defer func() {
		cause := recover()
		if cause != nil {
			w.unread(place, fmt.Errorf("%s: %w: it cannot be analysed: %v", place.Name, object.ErrDamaged, cause))
		}
	}()
	file, err := open()
	if err != nil {
		w.unread(place, err)
		return
	}
	defer file.Close() //nolint:errcheck // it was only read
	w.budget.stop(w.visitor.Program(place, file))
}
