// Package space follows the address spaces of sampled processes: what is mapped where, which binary
// holds an instruction, what a data address is called, and which calls led to a sample.
//
// Nothing here is safe for concurrent use.
package space

import (
	"slices"
	"sort"
	"strings"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/process/layout"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/sample/perf"
)

// Source reaches what a process has mapped: the files, and for a live process the memory.
type Source interface {
	// Binary returns nil unless the mapping is of an x86-64 ELF file that is to be had.
	Binary(pid int, m *perf.Mapping) *Binary
	// ReadMemory returns how many bytes it could read.
	ReadMemory(pid int, addr uint64, into []byte) int
}

// Detail says whether the functions and loops of runtime libraries are worked out. Unwinding through
// them needs only their tables, and reading their symbols would delay the first samples.
type Detail bool

// The details.
const (
	ProgramOnly Detail = false
	WithRuntime Detail = true
)

// Space is the memory of one process.
type Space struct {
	PID int

	source    Source
	detail    Detail
	mappings  []*Mapping // in order of address
	isShared  bool       // with a parent or child, until either changes
	generated controlflow.Unbounded
	places    map[placeKey]*Place
}

// Mapping is a range of a Space.
type Mapping struct {
	perf.Mapping

	looked bool
	binary *Binary
	bias   uint64 // of code: the process's addresses less the binary's
}

// New returns a space in which nothing is mapped.
func New(pid int, source Source, detail Detail) *Space {
	return &Space{PID: pid, source: source, detail: detail}
}

// Fork returns the space of a new child.
func (s *Space) Fork(pid int) *Space {
	s.isShared = true
	return &Space{PID: pid, source: s.source, detail: s.detail, mappings: s.mappings, isShared: true}
}

// Map adds a mapping in place of whatever it overlaps. The kernel does not report unmapping.
func (s *Space) Map(m perf.Mapping) {
	if m.End <= m.Start {
		return
	}
	if s.isShared {
		s.mappings, s.isShared = slices.Clone(s.mappings), false
	}
	first := s.firstEndingAfter(m.Start)
	end := first + sort.Search(len(s.mappings)-first, func(i int) bool { return s.mappings[first+i].Start >= m.End })
	pieces := []*Mapping{{Mapping: m}}
	if first < end {
		if before := *s.mappings[first]; before.Start < m.Start {
			before.End = m.Start
			pieces = slices.Insert(pieces, 0, &before)
		}
		if after := *s.mappings[end-1]; after.End > m.End {
			after.Start, after.Offset = m.End, after.Offset+m.End-after.Start
			pieces = append(pieces, &after)
		}
	}
	if slices.ContainsFunc(s.mappings[first:end], func(old *Mapping) bool { return old.Executable }) {
		s.places, s.generated = nil, controlflow.Unbounded{}
	}
	s.mappings = slices.Replace(s.mappings, first, end, pieces...)
}

func (s *Space) firstEndingAfter(addr uint64) int {
	return sort.Search(len(s.mappings), func(i int) bool { return s.mappings[i].End > addr })
}

// MappingAt returns the mapping that holds addr, or nil.
func (s *Space) MappingAt(addr uint64) *Mapping {
	if i := s.firstEndingAfter(addr); i < len(s.mappings) && s.mappings[i].Start <= addr {
		return s.mappings[i]
	}
	return nil
}

// IsFile reports whether the mapping is of a file, if only one in memory.
func (m *Mapping) IsFile() bool {
	return strings.HasPrefix(m.Path, "/") && !strings.HasPrefix(m.Path, "//") && m.Name() != "/dev/zero" && m.Name() != "/anon_hugepage"
}

// IsShared reports whether other processes can map the same memory.
func (m *Mapping) IsShared() bool { return m.Shared || m.IsFile() && !m.Writable }

// Name returns the file's path, or a name such as [heap].
func (m *Mapping) Name() string {
	if m.Path == "//anon" {
		return layout.Anonymous
	}
	return layout.Name(m.Path)
}

// FileOffset returns where addr lies in the mapped file, or else in the mapping.
func (m *Mapping) FileOffset(addr uint64) uint64 {
	if m.IsFile() {
		return addr - m.Start + m.Offset
	}
	return addr - m.Start
}

func (s *Space) binaryOf(m *Mapping) *Binary {
	if !m.looked {
		m.looked, m.binary = true, s.source.Binary(s.PID, &m.Mapping)
		if m.binary != nil && m.Executable {
			m.bias = m.binary.bias(m)
		}
	}
	return m.binary
}

// Data names a place in memory.
func (s *Space) Data(addr uint64) profile.Data {
	m := s.MappingAt(addr)
	if code := s.codeOwning(addr); code != nil {
		isShared := m != nil && m.IsFile() && m.IsShared()
		return profile.Data{Mapping: code.Name(), File: code.binary.File, Offset: addr - code.bias, Shared: isShared}
	}
	if m == nil {
		return profile.Data{Mapping: "[unknown]", Offset: addr}
	}
	data := profile.Data{Mapping: m.Name(), Offset: m.FileOffset(addr), Shared: m.IsShared()}
	if binary := s.binaryOf(m); binary != nil {
		if inFile, ok := binary.File.Address(data.Offset); ok {
			data.File, data.Offset = binary.File, inFile
		}
	}
	return data
}

// codeOwning returns the code of the loaded binary that addr lies in. Zero-filled data is mapped
// without a name, and many recordings list only code, so the binary's own headers decide.
func (s *Space) codeOwning(addr uint64) *Mapping {
	const maxSegments = 16
	at := s.firstEndingAfter(addr)
	for _, m := range s.mappings[max(0, at-maxSegments):min(len(s.mappings), at+maxSegments)] {
		if m.Executable && s.binaryOf(m) != nil && m.binary.File.Extent().Contains(addr-m.bias) {
			return m
		}
	}
	return nil
}

// Read reads memory as it is now, or failing that what a binary holds and cannot change. It
// returns how many bytes it could read.
func (s *Space) Read(addr uint64, into []byte) int {
	if n := s.source.ReadMemory(s.PID, addr, into); n > 0 {
		return n
	}
	if code := s.codeOwning(addr); code != nil && code.binary.File.IsConstant(addr-code.bias) {
		return copy(into, code.binary.File.Read(addr-code.bias, uint64(len(into))))
	}
	return 0
}
