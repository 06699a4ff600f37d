package object

import (
	"bytes"
	"fmt"
	"math/bits"
	"strings"

	"github.com/pinspot/pinspot/locate/internal/binary/abi"
)

// The first section of code lies at firstCode, so the last digits of an address in it are those
// that objdump shows. Few constants fall near it, and most of 32 bits is left above it.
const (
	firstCode  = 0x0b000000
	linkedBase = firstCode - pageSize
)

// A linker lays object files out, and then serves as the Tables of their image.
type linker struct {
	NoTables
	abi     *abi.ABI
	objects []*relocatable
	next    uint64 // the first free address

	definitions map[string]definition
	undefined   map[string]uint64 // the index of each name's stub, import slot and room
	names       []string          // by that index
	// Each undefined name gets a stub in case it is a function, and room in case it is a variable.
	stubs, importSlots, rooms Range
	// slots hold the addresses of defined symbols, as an offset table does.
	slotsAt  uint64
	slots    map[uint64]uint64 // by the address held
	pointers map[uint64]uint64

	segments Segments
	origins  []span[Origin]
	patched  []Range
	isFixed  bool
}

type definition struct {
	object *relocatable
	symbol *inputSymbol
}

// link returns the first failure of each object whose relocations could not all be applied.
func link(objects []*relocatable) (image Image, failures []error, err error) {
	l := &linker{abi: objects[0].abi, objects: objects, next: firstCode, slots: map[uint64]uint64{}, pointers: map[uint64]uint64{}}
	symbolCount := l.resolveNames()
	undefinedCount := uint64(len(l.names))

	code := l.place(codeSection)
	l.stubs = l.reserve(stubSize*undefinedCount, codeAlignment)
	code.End = l.stubs.End
	constants := l.place(constantSection)
	constants.End = l.place(unwindSection).End
	l.slotsAt = l.reserve(wordSize*symbolCount, pageSize).Start
	variables := l.place(variableSection)
	if l.next-firstCode > maxLinkedSize {
		return Image{}, nil, unsupported(fmt.Sprintf("object code of more than %d bytes", maxLinkedSize))
	}
	l.importSlots = l.reserve(wordSize*undefinedCount, pageSize)
	l.rooms = l.reserve(roomSize(undefinedCount)*undefinedCount, pageSize)
	l.place(zeroedSection)

	content := make([]byte, variables.End-firstCode)
	copy(content, bytes.Repeat([]byte{trapOpcode}, int(code.Size())))
	l.writeStubs(content[l.stubs.Start-firstCode:])
	for _, o := range objects {
		if err := l.fill(content, o); err != nil {
			failures = append(failures, inMember(o.member, err))
		}
	}
	l.writeSlots(content[l.slotsAt-firstCode:])

	whole := source{bytes.NewReader(content), uint64(len(content))}.segment(firstCode, 0, l.next-firstCode)
	l.segments = Segments{whole.within(code), whole.within(Range{constants.Start, variables.Start}), whole.within(Range{variables.Start, l.next})}
	l.segments[0].IsExecutable = true
	l.segments[2].IsWritable = true
	sortSpans(l.origins)
	image = Image{ABI: l.abi, Segments: l.segments, IsFixed: l.isFixed, Tables: l, origins: l.origins, patched: merged(l.patched)}
	if l.abi == abi.Windows {
		image.Base = linkedBase
	}
	return image, failures, nil
}

// maxLinkedSize keeps all of the code and the data within reach of 32 bits.
const maxLinkedSize = 1 << 30

// roomSize is generous, so that an element of one array is not taken for another variable.
func roomSize(count uint64) uint64 {
	const total, largest = 512 << 20, 4 << 20
	return max(min(largest, uint64(total)>>bits.Len64(count)), 1)
}

// importPrefix makes the name of a function into that of its slot, in COFF.
const importPrefix = "__imp_"

// resolveNames returns the number of symbols.
func (l *linker) resolveNames() (count uint64) {
	l.definitions = map[string]definition{}
	l.undefined = map[string]uint64{}
	for _, o := range l.objects {
		count += uint64(len(o.symbols))
		for i := range o.symbols {
			symbol := &o.symbols[i]
			if symbol.section == undefinedSymbol || symbol.binding == localBinding {
				continue
			}
			known, isKnown := l.definitions[symbol.name]
			if !isKnown || symbol.binding > known.symbol.binding {
				l.definitions[symbol.name] = definition{o, symbol}
			}
		}
	}
	for _, o := range l.objects {
		for _, symbol := range o.symbols {
			if symbol.section == undefinedSymbol {
				l.declare(strings.TrimPrefix(symbol.name, importPrefix))
			}
		}
	}
	return count
}

func (l *linker) declare(name string) {
	_, isDefined := l.definitions[name]
	_, isDeclared := l.undefined[name]
	if !isDefined && !isDeclared {
		l.undefined[name] = uint64(len(l.names))
		l.names = append(l.names, name)
	}
}

func (l *linker) reserve(size, alignment uint64) Range {
	reserved := sized(roundUp(l.next, alignment), size)
	l.next = reserved.End
	return reserved
}

// place gives addresses to the sections of a class. It aligns none to more than its size or a cache
// line asks for, which bounds the padding.
func (l *linker) place(class sectionClass) Range {
	const lineSize, largestZeroed, unwindAlignment = 64, 1 << 32, 4
	start := l.reserve(0, pageSize).Start
	for o, section := range l.sectionsOf(class) {
		size := min(section.size, largestZeroed)
		alignment := min(max(section.alignment, 1), max(lineSize, uint64(1)<<bits.Len64(size)), pageSize)
		if class == unwindSection { // so that they form one table
			alignment = unwindAlignment
		}
		placed := l.reserve(size, alignment)
		section.addr = placed.Start
		if size > 0 {
			l.origins = append(l.origins, span[Origin]{placed, Origin{File: o.member, Section: section.name, fileOffset: section.offset}})
		}
	}
	return Range{start, l.next}
}

// fill copies an object's sections to their places in the image's content, and relocates them.
func (l *linker) fill(content []byte, o *relocatable) (first error) {
	for i := range o.sections {
		section := &o.sections[i]
		if section.class == ignoredSection || section.class >= zeroedSection || section.size == 0 {
			continue
		}
		data := content[section.addr-firstCode:][:section.size]
		n, err := o.ReadAt(data, int64(section.offset))
		if n == len(data) {
			err = l.relocate(o, section, data)
		}
		if err != nil && first == nil {
			first = damaged("in %.64q, %w", section.name, err)
		}
	}
	return first
}
