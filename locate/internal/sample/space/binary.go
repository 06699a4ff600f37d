package space

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/sample/unwind"
	"github.com/pinspot/pinspot/locate/internal/static/shape"
)

// Binary is a file and what has been worked out about its code, for all who map it.
type Binary struct {
	*controlflow.Program
	Judge     *shape.Judge
	Shapes    func() []*shape.Shape // all that Judge finds
	table     func() unwind.Table
	epilogues map[uint64]*unwind.Rule
	rules     map[uint64]*unwind.Rule
}

// NewBinary returns a binary of which nothing has been worked out yet.
func NewBinary(file *object.File) *Binary {
	table := sync.OnceValue(func() unwind.Table {
		data, addr := file.UnwindTable()
		return unwind.ParseTable(data, addr, file.ABI())
	})
	program := controlflow.NewProgram(file)
	judge := shape.NewJudge(program)
	return &Binary{
		Program: program, Judge: judge, Shapes: sync.OnceValue(judge.All), table: table,
		rules: map[uint64]*unwind.Rule{}, epilogues: map[uint64]*unwind.Rule{},
	}
}

func (b *Binary) tableRule(addr uint64) *unwind.Rule {
	rule, ok := b.rules[addr]
	if !ok {
		rule = b.table().RuleAt(addr)
		b.rules[addr] = rule
	}
	return rule
}

// bias goes by the segment of code, since linkers let segments share a page of the file.
func (b *Binary) bias(m *Mapping) uint64 {
	offset := m.FileOffset(m.Start)
	for _, segment := range b.File.Segments {
		isMapped := segment.Offset < offset+m.End-m.Start && offset < segment.Offset+segment.FileSize
		if segment.IsExecutable && isMapped {
			return m.Start - offset + segment.Offset - segment.Addr
		}
	}
	return m.Start - offset
}

// Data names an address of the binary, as Space.Data would.
func (b *Binary) Data(addr uint64) profile.Data {
	return profile.Data{Mapping: b.File.Path, File: b.File, Offset: addr, Shared: b.File.IsConstant(addr)}
}

// openBinaries opens each file once, and keeps the warnings about those that it could not use.
type openBinaries struct {
	byName   map[string][]openedFile
	warnings []string
}

type openedFile struct {
	info   os.FileInfo
	binary *Binary
	err    error
}

// open returns the binary at a path, to be known by a name.
func (s *openBinaries) open(path, name string) (*Binary, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() { // opening a device may have effects, and opening a FIFO may hang
		return nil, fmt.Errorf("%s: %w", name, object.ErrNotELF)
	}
	for _, known := range s.byName[name] {
		if os.SameFile(known.info, info) && known.info.ModTime().Equal(info.ModTime()) {
			return known.binary, known.err
		}
	}
	file, err := object.OpenAs(path, name)
	if err != nil && !errors.Is(err, object.ErrNotELF) && !errors.Is(err, object.ErrForeign) {
		return nil, err // another path may reach the same file
	}
	entry := openedFile{info: info, err: err}
	if err == nil {
		entry.binary = NewBinary(file)
	}
	if s.byName == nil {
		s.byName = map[string][]openedFile{}
	}
	s.byName[name] = append(s.byName[name], entry)
	return entry.binary, err
}

func (s *openBinaries) warn(format string, args ...any) {
	const maxWarnings = 20
	switch warning := fmt.Sprintf(format, args...); {
	case len(s.warnings) == maxWarnings:
		s.warnings = append(s.warnings, "more binaries could not be used")
	case len(s.warnings) < maxWarnings && !slices.Contains(s.warnings, warning):
		s.warnings = append(s.warnings, warning)
	}
}

// Warnings lists the binaries that were found and could not be used.
func (s *openBinaries) Warnings() []string { return s.warnings }

// Close closes the binaries.
func (s *openBinaries) Close() error {
	var errs []error
	for _, versions := range s.byName {
		for _, known := range versions {
			if known.binary != nil {
				errs = append(errs, known.binary.File.Close())
			}
		}
	}
	s.byName = nil
	return errors.Join(errs...)
}
