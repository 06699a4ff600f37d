package object

import (
	"cmp"
	"debug/pe"
	"encoding/binary"
	"slices"
	"sync"

	"github.com/pinspot/pinspot/locate/internal/binary/abi"
)

// peTables reads the Tables of a PE32+ file.
type peTables struct {
	NoTables
	peHeaders
	file     *File
	source   source
	sections []pe.SectionHeader32

	symbolTable func() coffSymbolTable
	bounds      func() ([]Function, error)
}

func loadPE(f *File, s source) (Image, error) {
	headers, err := readPEHeaders(s)
	if err != nil {
		return Image{}, err
	}
	if err := headers.checkProcessor(); err != nil {
		return Image{}, err
	}
	t := &peTables{peHeaders: headers, file: f, source: s}
	t.sections, err = readCOFFSections(s, t.sectionTableAt, uint64(t.NumberOfSections))
	if err != nil {
		return Image{}, err
	}
	t.symbolTable = sync.OnceValue(func() coffSymbolTable {
		return readCOFFSymbols(s, uint64(t.PointerToSymbolTable), uint64(t.NumberOfSymbols), coffSymbolSize)
	})
	t.bounds = sync.OnceValues(t.readBounds)
	segments, err := t.segments()
	if err != nil {
		return Image{}, err
	}
	if t.isOnlyManaged(segments) {
		return Image{}, errManaged
	}
	return t.image(segments), nil
}

func (t *peTables) image(segments Segments) Image {
	image := Image{
		Format:     t.format(),
		ContentEnd: t.contentEnd(),
		ABI:        abi.Windows,
		Segments:   segments,
		Base:       t.ImageBase,
		IsLinked:   true,
		IsFixed:    t.DataDirectory[pe.IMAGE_DIRECTORY_ENTRY_BASERELOC].Size == 0,
		IsGo:       hasGoBuildInfo(segments),
		Tables:     t,
	}
	if t.AddressOfEntryPoint != 0 {
		image.Entry = t.address(t.AddressOfEntryPoint)
	}
	for _, segment := range segments {
		if segment.IsExecutable {
			image.Code = append(image.Code, segment.held())
		} else {
			image.Data = append(image.Data, segment.held())
		}
	}
	signature := t.DataDirectory[pe.IMAGE_DIRECTORY_ENTRY_SECURITY] // the one directory that is a file offset
	switch {
	case t.sectionsEnd() > t.source.size:
		image.Unread = cutShort(t.source, image.ContentEnd)
	case image.ContentEnd > t.source.size:
		image.Damage = cutShort(t.source, image.ContentEnd)
	case signature.Size > 0 && !t.source.holds(uint64(signature.VirtualAddress), uint64(signature.Size)):
		image.Damage = cutShort(t.source, uint64(signature.VirtualAddress)+uint64(signature.Size))
	case t.isManaged():
		image.Unread = "beside its machine code it holds .NET's managed code, which is not read"
	case t.isHybrid(segments):
		image.Unread = "beside x86-64 code it holds AArch64 code (ARM64EC), which is not read"
	}
	if t.isDebugFile(image.Code) {
		image.Format = "PE debug file"
		image.IsLinked = false
	}
	return image
}

// isDebugFile reports whether the file is what objcopy --only-keep-debug leaves.
func (t *peTables) isDebugFile(code []Range) bool {
	isDWARF := func(section pe.SectionHeader32) bool { return dwarfKind(t.symbolTable().sectionName(section)) != "" }
	return len(merged(code)) == 0 && slices.ContainsFunc(t.sections, isDWARF)
}

func (t *peTables) address(relative uint32) uint64 { return t.ImageBase + uint64(relative) }

func (t *peTables) directory(index int) Range {
	entry := t.DataDirectory[index]
	if entry.VirtualAddress == 0 {
		return Range{}
	}
	return sized(t.address(entry.VirtualAddress), uint64(entry.Size))
}

// segments maps the file as Windows does, which rounds what the section headers say.
func (t *peTables) segments() (Segments, error) {
	if t.ImageBase > maxAddress {
		return nil, damaged("its base address is %#x", t.ImageBase)
	}
	if t.SectionAlignment < pageSize && t.isFlat() {
		whole := t.source.segment(t.ImageBase, 0, t.source.size)
		whole.MemorySize = max(whole.FileSize, uint64(t.SizeOfImage))
		whole.IsExecutable = true
		whole.IsWritable = true
		return Segments{whole}, nil
	}
	headersSize := uint64(t.SizeOfHeaders)
	if len(t.sections) > 0 {
		headersSize = min(roundUp(headersSize, pageSize), uint64(t.sections[0].VirtualAddress))
	}
	segments := Segments{t.source.segment(t.ImageBase, 0, headersSize)}
	for i, section := range t.sections {
		segment := t.segmentOf(section)
		previous := &segments[len(segments)-1]
		if segment.Addr < previous.Addr {
			return nil, damaged("section %d lies before the one that it follows", i+1)
		}
		*previous = previous.within(Range{previous.Addr, segment.Addr})
		segments = append(segments, segment)
	}
	entered := segments.at(t.address(t.AddressOfEntryPoint))
	if entered != nil && t.AddressOfEntryPoint != 0 {
		entered.IsExecutable = true
	}
	return segments, nil
}

// isFlat reports whether each section lies at the same offset in the file as in memory. Windows
// demands it of sections that share pages, and then maps the file in one piece. Firmware does not.
func (t *peTables) isFlat() bool {
	for _, section := range t.sections {
		if section.SizeOfRawData > 0 && section.PointerToRawData != section.VirtualAddress {
			return false
		}
	}
	return true
}

func (t *peTables) segmentOf(section pe.SectionHeader32) Segment {
	const sectorSize = 512
	start := uint64(section.PointerToRawData)
	end := start + uint64(section.SizeOfRawData)
	memorySize := uint64(cmp.Or(section.VirtualSize, section.SizeOfRawData))
	if start == 0 || start == end {
		start, end = 0, 0
	}
	if t.SectionAlignment >= pageSize {
		start &^= sectorSize - 1
		end = roundUp(end, min(max(uint64(t.FileAlignment), sectorSize), pageSize))
		memorySize = roundUp(memorySize, pageSize)
	}
	segment := t.source.segment(t.address(section.VirtualAddress), start, min(end-start, memorySize))
	segment.MemorySize = memorySize
	segment.IsExecutable = section.Characteristics&pe.IMAGE_SCN_MEM_EXECUTE != 0
	segment.IsWritable = section.Characteristics&pe.IMAGE_SCN_MEM_WRITE != 0
	return segment
}

func (t *peTables) sectionsEnd() uint64 {
	end := t.sectionTableAt + uint64(len(t.sections))*coffSectionSize
	for _, section := range t.sections {
		if section.PointerToRawData != 0 && section.SizeOfRawData != 0 {
			end = max(end, uint64(section.PointerToRawData)+uint64(section.SizeOfRawData))
		}
	}
	return end
}

// contentEnd leaves out the signature, since that comes after anything that was appended.
func (t *peTables) contentEnd() uint64 {
	if t.PointerToSymbolTable == 0 {
		return t.sectionsEnd()
	}
	return max(t.sectionsEnd(), coffSymbolsEnd(t.source, uint64(t.PointerToSymbolTable), uint64(t.NumberOfSymbols), coffSymbolSize))
}

// isOnlyManaged believes the runtime's header if nothing speaks of machine code.
func (t *peTables) isOnlyManaged(segments Segments) bool {
	const flagsAt, onlyIntermediate = 16, 1
	header := t.directory(pe.IMAGE_DIRECTORY_ENTRY_COM_DESCRIPTOR)
	flags := segments.Read(header.Start+flagsAt, 1)
	hasUnwindTable := t.directory(pe.IMAGE_DIRECTORY_ENTRY_EXCEPTION).Size() > 0
	return t.isManaged() && !hasUnwindTable && len(flags) == 1 && flags[0]&onlyIntermediate != 0
}

// isHybrid reports whether the load configuration points to the metadata of ARM64EC.
func (t *peTables) isHybrid(segments Segments) bool {
	const metadataAt = 200
	at := t.directory(pe.IMAGE_DIRECTORY_ENTRY_LOAD_CONFIG).Start
	configuration := segments.Read(at, metadataAt+wordSize)
	if at == 0 || len(configuration) < metadataAt+wordSize {
		return false
	}
	size := binary.LittleEndian.Uint32(configuration)
	return size >= metadataAt+wordSize && binary.LittleEndian.Uint64(configuration[metadataAt:]) != 0
}
