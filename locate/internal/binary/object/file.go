// Package object reads what an x86-64 program says about itself: its code, the bounds of its
// functions, and the names and source lines of its addresses.
//
// A loader turns one format into an [Image], and a [File] answers questions from that. Only the
// files whose names begin with elf, pe and coff know those formats. Object files of either kind
// become an image in the files whose names begin with link.
//
// Only the segments are essential. Everything else is read when first asked for, and damage to it
// costs names and adds a warning. Addresses are the file's own, as objdump shows them, unless
// they have an [Origin].
//
// A File is not safe for concurrent use.
package object

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/pinspot/pinspot/locate/internal/binary/abi"
)

// maxSectionSize bounds what one section may occupy in memory, after decompression.
const maxSectionSize = 2 << 30

// File is a program, a library, an object file or a core dump.
type File struct {
	Path string
	Segments

	image        Image
	closers      []io.Closer
	warnings     []string
	importDamage error

	symbols   func() []Symbol
	functions func() []Function
	imports   func() map[uint64]string
	exports   func() map[string]uint64
	pointers  func() map[uint64]uint64
	packing   func() string
	goTable   func() *goTable
	dwarf     func() *dwarfIndex
}

// Open opens the file at path, and will look for its separate debug file.
func Open(path string) (*File, error) { return open(path, path, loadAny) }

// OpenAs is like Open for a file that a Linux process has mapped, and knows by a name other than
// the path that reaches it. Any format but ELF gives ErrNotELF.
func OpenAs(path, name string) (*File, error) { return open(path, name, loadMapped) }

func open(path, name string, load func(*File, io.ReaderAt) (Image, error)) (*File, error) {
	content, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f, err := Load(name, func(f *File) (Image, error) { return load(f, content) })
	if err != nil {
		return nil, errors.Join(err, content.Close())
	}
	f.closers = append(f.closers, content)
	return f, nil
}

// NewFile reads a file from r, and nothing from the file system. The name is only for reports.
func NewFile(r io.ReaderAt, name string) (*File, error) {
	return Load(name, func(f *File) (Image, error) { return loadAny(f, r) })
}

// Load returns the file whose image a loader gives. The loader may keep the file, in order to warn
// of damage and to open the files that belong with it.
func Load(name string, loader func(*File) (Image, error)) (*File, error) {
	f := &File{Path: name}
	image, err := loader(f)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	f.image = image
	f.Segments = image.Segments
	f.symbols = lazily(f, "symbol table", f.readSymbols)
	f.functions = sync.OnceValue(f.findFunctions)
	f.imports = lazily(f, "imports", f.readImports)
	f.exports = lazily(f, "symbol table", image.Tables.Exports)
	f.pointers = sync.OnceValue(f.findPointers)
	f.packing = sync.OnceValue(f.signOfPacking)
	f.goTable = lazily(f, "Go line table", f.readGoTable)
	f.dwarf = lazily(f, "DWARF", f.readDWARF)
	return f, nil
}

// Close releases the file and its debug file.
func (f *File) Close() error {
	var errs []error
	for _, closer := range f.closers {
		errs = append(errs, closer.Close())
	}
	return errors.Join(errs...)
}

// ABI returns the conventions of the file's code. A nil file stands for code that a process has
// generated, which keeps to those of the system that runs it.
func (f *File) ABI() *abi.ABI {
	if f == nil {
		return abi.Linux
	}
	return f.image.ABI
}

// Format names the kind of file for a report, such as "ELF program" or "PE driver".
func (f *File) Format() string { return f.image.Format }

// ContentEnd returns the offset at which the last of what the headers describe ends. Whatever
// follows was appended.
func (f *File) ContentEnd() int64 { return int64(f.image.ContentEnd) }

// Base returns the address that Windows' relative addresses count from, or 0 in other code.
func (f *File) Base() uint64 { return f.image.Base }

// IsFixed reports whether the file is always loaded at its own addresses.
func (f *File) IsFixed() bool { return f.image.IsFixed }

// IsGo reports whether the file is a Go program. Unlike most methods it may be called at any time.
func (f *File) IsGo() bool { return f.image.IsGo }

// IsOnDisk reports whether the file was opened by its path, so that files it names may be read too.
func (f *File) IsOnDisk() bool { return len(f.closers) > 0 }

// IsStub reports whether addr lies in code of the linker's that only passes calls on.
func (f *File) IsStub(addr uint64) bool { return f.image.Tables.IsStub(addr) }

// UnwindTable returns call frame information in the form of .eh_frame, and its address. It may run
// on past its terminator.
func (f *File) UnwindTable() (table []byte, addr uint64) { return f.image.Tables.UnwindTable() }

// BuildID returns what tells this build from others, in hexadecimal, or "".
func (f *File) BuildID() string { return f.image.Tables.BuildID() }

// Interpreter returns the path of the program that loads this one, or "".
func (f *File) Interpreter() string { return f.image.Tables.Interpreter() }

// Warnings lists the damage found so far.
func (f *File) Warnings() []string { return f.warnings }

// warn notes the first damage to each part.
func (f *File) warn(part string, cause error) {
	subject := fmt.Sprintf("%s: damaged %s", f.Path, part)
	if !slices.ContainsFunc(f.warnings, func(earlier string) bool { return strings.HasPrefix(earlier, subject) }) {
		f.warnings = append(f.warnings, fmt.Sprintf("%s, so names may be missing: %v", subject, cause))
	}
}

// attempt turns a failure to read part of the file into a warning. The standard library's readers
// of debug information may panic on damaged input.
func (f *File) attempt(part string, read func() error) {
	defer func() {
		if cause := recover(); cause != nil {
			f.warn(part, fmt.Errorf("%v", cause))
		}
	}()
	if err := read(); err != nil {
		f.warn(part, err)
	}
}

func lazily[T any](f *File, part string, read func() (T, error)) func() T {
	return sync.OnceValue(func() (value T) {
		f.attempt(part, func() (err error) {
			value, err = read()
			return err
		})
		return value
	})
}

// IsSystemLibrary reports whether a mapping's path is that of the vDSO or of a shared library
// that came with the system.
func IsSystemLibrary(path string) bool {
	inSystemFolder := strings.HasPrefix(path, "/lib") || strings.HasPrefix(path, "/usr/lib")
	return path == VDSO || inSystemFolder && strings.Contains(path[strings.LastIndexByte(path, '/'):], ".so")
}

// VDSO is the name of the library that the kernel maps into every process.
const VDSO = "[vdso]"
