package locate

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/saved"
	"github.com/pinspot/pinspot/locate/internal/static/container"
	"github.com/pinspot/pinspot/locate/internal/static/static"
)

// The errors for a file that static analysis does not apply to.
var (
	ErrNotELF    = object.ErrNotELF                              // it is no program in any format, and holds none
	ErrForeign   = object.ErrForeign                             // built for another processor, or 32-bit
	ErrNotLinked = errors.New("not a linked program or library") // never returned: such files are read
)

// Inspect looks for the shape of an attack in a file, and never runs it. It reads x86-64 programs,
// libraries, object files and core dumps, also where they are compressed, in an archive or embedded
// in other bytes. The name is only for the report. Any number of goroutines may call it.
//
// The verdict is Suspicious if there is a finding, Unknown if the report lists anything as Unread,
// and otherwise Clean. A file that holds no program gives [ErrNotELF] and no report. One that is
// itself a damaged or foreign program gives an error and a report too.
func Inspect(content io.ReaderAt, name string) (*Report, error) {
	return Inspector{}.Inspect(context.Background(), content, name)
}

// IsExecutable reports whether the first bytes of a file, 64 or all of a shorter one, are those of
// a program. It is quick, and does not mean that the file can be analysed, nor that others hold none.
func IsExecutable(head []byte) bool { return object.HasKnownFormat(head) }

// InspectFile is like [Inspect], and also takes names from the file's separate debug file.
func InspectFile(path string) (*Report, error) {
	return Inspector{}.InspectFile(context.Background(), path)
}

// An Inspector is [Inspect] and [InspectFile] with options and a context. Once that is done, it finishes
// the program in hand and lists the rest as Unread.
type Inspector struct {
	// Skim saves time on a large tree. Once it has searched 1 MiB of a file's compressed or archived
	// data, it unpacks only what starts as a program, a script or an archive does, and no member whose
	// name ends in .class. The report is then Skimmed, and there is one even if no program was found.
	Skim bool
	// MaxUnpacked lowers the limit on the bytes that are unpacked from one file, unless it is 0.
	MaxUnpacked int64
}

// Inspect is as [Inspect].
func (i Inspector) Inspect(ctx context.Context, content io.ReaderAt, name string) (*Report, error) {
	return i.inspect(ctx, container.File{Name: name, Content: io.NewSectionReader(content, 0, object.SizeOf(content))})
}

// InspectFile is as [InspectFile].
func (i Inspector) InspectFile(ctx context.Context, path string) (*Report, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() { // a program cannot be read from start to end
		return nil, &fs.PathError{Op: "inspect", Path: path, Err: errors.New("not a regular file")}
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // it was only read
	return i.inspect(ctx, container.File{Name: path, Content: io.NewSectionReader(file, 0, info.Size()), IsOnDisk: true})
}

func (i Inspector) inspect(ctx context.Context, file container.File) (*Report, error) {
	return static.InspectAll(ctx, file, container.Options{Skim: i.Skim, MaxWork: i.MaxUnpacked})
}

// Merge joins the reports on several inspected files into one, for a view of them all. It is Clean
// only if all of them are.
func Merge(reports ...*Report) *Report { return saved.Merge(reports) }
