// Package object reads what an x86-64 ELF file says about itself: its code, the bounds of its
// functions, and the names and source lines of its addresses.
//
// Only the program headers are essential. Everything else is read when first asked for, and damage
// to it costs names and adds a warning. Addresses are the file's own, as objdump shows them.
//
// A File is not safe for concurrent use.
package object

import (
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
)

// maxSectionSize bounds what one section may occupy in memory, after decompression.
const maxSectionSize = 2 << 30

// The errors of Open and NewFile that are no fault of the file system.
var (
	ErrNotELF  = errors.New("not an ELF file")
	ErrForeign = errors.New("not an x86-64 program")
)

// File is an executable, a shared library or the vDSO.
type File struct {
	Path string

	elf      *elf.File
	isGo     bool
	closers  []io.Closer
	warnings []string

	debugFile func() *elf.File // the file that holds the DWARF and the full symbol table
	symbols   func() []Symbol
	functions func() []Function
	imports   func() map[uint64]string
	goTable   func() *goTable
	dwarf     func() *dwarfIndex
}

// Open opens the file at path, and will look for its separate debug file.
func Open(path string) (*File, error) { return OpenAs(path, path) }

// OpenAs is like Open for a file that is known by a name other than the path that reaches it.
func OpenAs(path, name string) (*File, error) {
	source, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f, err := NewFile(source, name)
	if err != nil {
		return nil, errors.Join(err, source.Close())
	}
	f.closers = append(f.closers, source)
	f.debugFile = sync.OnceValue(f.findDebugFile)
	return f, nil
}

// NewFile reads a file from r, and nothing from the file system. The name is only for reports.
func NewFile(r io.ReaderAt, name string) (*File, error) {
	if err := CheckHeader(r); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	f := &File{Path: name}
	err := checkExpansion(r)
	if err == nil {
		f.elf, err = elf.NewFile(r)
	}
	if err != nil {
		f.warn("section headers", err)
		if f.elf, err = elf.NewFile(withoutSections{r}); err != nil {
			return nil, fmt.Errorf("%s: damaged ELF headers: %w", name, err)
		}
	}
	f.isGo = f.elf.Section(".go.buildinfo") != nil
	f.debugFile = func() *elf.File { return f.elf }
	f.symbols = lazily(f, "symbol table", f.readSymbols)
	f.functions = sync.OnceValue(f.findFunctions)
	f.imports = lazily(f, "relocations", f.readImports)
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

// IsGo reports whether the file is a Go program. Unlike the other methods it may be called at any time.
func (f *File) IsGo() bool { return f.isGo }

// IsOnDisk reports whether the file was opened by its path, so that files it names may be read too.
func (f *File) IsOnDisk() bool { return len(f.closers) > 0 }

// ELF returns the parsed headers.
func (f *File) ELF() *elf.File { return f.elf }

// Warnings lists the damage found so far.
func (f *File) Warnings() []string { return f.warnings }

func (f *File) warn(part string, cause error) {
	warning := fmt.Sprintf("%s: damaged %s, so names may be missing: %v", f.Path, part, cause)
	if prefix, _, _ := strings.Cut(warning, ", so"); !slices.ContainsFunc(f.warnings, func(earlier string) bool {
		return strings.HasPrefix(earlier, prefix)
	}) {
		f.warnings = append(f.warnings, warning)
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

func sectionData(section *elf.Section) ([]byte, error) {
	if section.Size > maxSectionSize {
		return nil, fmt.Errorf("section %s is larger than %d bytes", section.Name, maxSectionSize)
	}
	return section.Data()
}

// IsSystemLibrary reports whether a mapping's path is that of the vDSO or of a shared library
// that came with the system.
func IsSystemLibrary(path string) bool {
	inSystemFolder := strings.HasPrefix(path, "/lib") || strings.HasPrefix(path, "/usr/lib")
	return path == VDSO || inSystemFolder && strings.Contains(path[strings.LastIndexByte(path, '/'):], ".so")
}

// VDSO is the name of the library that the kernel maps into every process.
const VDSO = "[vdso]"
