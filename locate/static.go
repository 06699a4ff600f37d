package locate

import (
	"errors"
	"fmt"
	"io"

	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/saved"
	"github.com/pinspot/pinspot/locate/internal/static/static"
)

// The errors for a file that static analysis does not apply to.
var (
	ErrNotELF    = object.ErrNotELF
	ErrForeign   = object.ErrForeign // built for another processor, or 32-bit
	ErrNotLinked = static.ErrNotLinked
)

// Inspect looks for the shape of an attack in an x86-64 program or library, and never runs it.
// The verdict is Suspicious or Clean, and the name is only for the report. Any number of
// goroutines may call it.
func Inspect(content io.ReaderAt, name string) (*Report, error) {
	return inspect(name, func() (*object.File, error) { return object.NewFile(content, name) })
}

// IsExecutable reports whether the first bytes of a file, 64 or all of a shorter one, are those of
// a format that [Inspect] knows. It is quick, and does not mean that the file can be analysed.
func IsExecutable(head []byte) bool { return object.HasKnownFormat(head) }

// InspectFile is like [Inspect], and also takes names from the file's separate debug file.
func InspectFile(path string) (*Report, error) {
	return inspect(path, func() (*object.File, error) { return object.Open(path) })
}

func inspect(name string, open func() (*object.File, error)) (r *Report, err error) {
	// The file may be hostile, and debug/elf does not promise to withstand that.
	defer func() {
		if cause := recover(); cause != nil {
			r, err = nil, fmt.Errorf("%s: cannot be analysed: %v", name, cause)
		}
	}()
	file, err := open()
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	return static.Inspect(file)
}

// Merge joins the reports on several inspected files into one, for a view of them all.
func Merge(reports ...*Report) *Report { return saved.Merge(reports) }
