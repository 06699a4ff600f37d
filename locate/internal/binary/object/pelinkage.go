package object

import (
	"debug/pe"
	"encoding/binary"
	"errors"
	"fmt"
)

// No more imports are read than this. The largest programs have some tens of thousands.
const maxImports = 1 << 18

type importDescriptor struct{ Lookups, _, _, Library, Slots uint32 }

type delayDescriptor struct{ _, Library, _, Slots, Lookups, _, _, _ uint32 }

// Imports goes by the terminators of the lists, as Windows does, and not by the directories' sizes.
func (t *peTables) Imports() (map[uint64]string, error) {
	r := importReader{peTables: t, memory: newPagedMemory(t.file.Segments), imports: map[uint64]string{}}
	plain := readDescriptors(&r, pe.IMAGE_DIRECTORY_ENTRY_IMPORT, func(d importDescriptor) importDescriptor { return d })
	delayed := readDescriptors(&r, pe.IMAGE_DIRECTORY_ENTRY_DELAY_IMPORT, func(d delayDescriptor) importDescriptor {
		return importDescriptor{Lookups: d.Lookups, Library: d.Library, Slots: d.Slots}
	})
	return r.imports, errors.Join(plain, delayed)
}

type importReader struct {
	*peTables
	memory  *pagedMemory
	imports map[uint64]string
	entries int
}

func readDescriptors[T importDescriptor | delayDescriptor](r *importReader, directory int, plain func(T) importDescriptor) error {
	size := uint64(binary.Size(new(T)))
	for at := r.directory(directory).Start; at != 0; at += size {
		data := r.memory.read(at, size)
		if data == nil {
			return fmt.Errorf("the descriptor at %#x is outside the image", at)
		}
		descriptor := plain(decodeAll[T](data)[0])
		if descriptor.Library == 0 || descriptor.Slots == 0 {
			break
		}
		if err := r.readLibrary(descriptor); err != nil {
			return err
		}
	}
	return nil
}

func (r *importReader) readLibrary(d importDescriptor) error {
	const byOrdinal, hintSize = 1 << 63, 2
	lookups := r.address(d.Lookups)
	if d.Lookups < r.SizeOfHeaders || d.Lookups >= r.SizeOfImage { // then the slots themselves name what they get
		lookups = r.address(d.Slots)
	}
	for offset := uint64(0); ; offset += wordSize {
		r.entries++
		if r.entries > maxImports {
			return fmt.Errorf("there are more than %d", maxImports)
		}
		data := r.memory.read(lookups+offset, wordSize)
		if data == nil {
			return fmt.Errorf("the entry at %#x is outside the image", lookups+offset)
		}
		slot := r.address(d.Slots) + offset
		switch entry := binary.LittleEndian.Uint64(data); {
		case entry == 0:
			return nil
		case entry&byOrdinal != 0:
			r.imports[slot] = fmt.Sprintf("%.64s#%d", r.memory.name(r.address(d.Library)), uint16(entry))
		default:
			r.imports[slot] = r.memory.name(r.address(uint32(entry)) + hintSize)
		}
		if r.imports[slot] == "" {
			return fmt.Errorf("the entry at %#x has no name", lookups+offset)
		}
	}
}

type exportDirectory struct {
	_                          [5]uint32
	Count, NameCount           uint32
	Addresses, Names, Ordinals uint32
}

// readExports returns the named exports that the file defines itself, without sizes.
func (t *peTables) readExports() (exports []Symbol, err error) {
	const addressSize, ordinalSize = 4, 2
	where := t.directory(pe.IMAGE_DIRECTORY_ENTRY_EXPORT)
	if where.Start == 0 {
		return nil, nil
	}
	memory := newPagedMemory(t.file.Segments)
	data := memory.read(where.Start, uint64(binary.Size(exportDirectory{})))
	if data == nil {
		return nil, errors.New("the exports are outside the image")
	}
	d := decodeAll[exportDirectory](data)[0]
	addresses := decodeAll[uint32](t.file.Read(t.address(d.Addresses), addressSize*uint64(d.Count)))
	names := decodeAll[uint32](t.file.Read(t.address(d.Names), addressSize*uint64(d.NameCount)))
	ordinals := decodeAll[uint16](t.file.Read(t.address(d.Ordinals), ordinalSize*uint64(d.NameCount)))
	for i := range min(len(names), len(ordinals)) {
		if int(ordinals[i]) >= len(addresses) {
			return exports, fmt.Errorf("export %d has no address", i)
		}
		addr := t.address(addresses[ordinals[i]])
		isForwarded := where.Contains(addr)
		if !isForwarded {
			exports = append(exports, Symbol{Range: Range{addr, addr}, Name: memory.name(t.address(names[i]))})
		}
	}
	return exports, nil
}

// Exports leaves out a name that is also imported: Windows never binds a file to itself.
func (t *peTables) Exports() (map[string]uint64, error) {
	symbols, err := t.readExports()
	exports := map[string]uint64{}
	for _, symbol := range symbols {
		exports[symbol.Name] = symbol.Start
	}
	for _, name := range t.file.Imports() {
		delete(exports, name)
	}
	return exports, err
}

// Relocations leaves out the slots of delayed imports, which point to their loader until first used.
func (t *peTables) Relocations(visit func(slot, addr uint64)) error {
	const blockHeaderSize, offsetBits, wholeAddress = 8, 12, 10
	where := t.directory(pe.IMAGE_DIRECTORY_ENTRY_BASERELOC)
	memory := newPagedMemory(t.file.Segments)
	imports := t.file.Imports()
	for blocks := (cursor{data: t.file.Read(where.Start, where.Size())}); len(blocks.data) >= blockHeaderSize; {
		page := t.ImageBase + blocks.unsigned(4)
		size := blocks.unsigned(4)
		if size == 0 {
			break
		}
		if size-blockHeaderSize > uint64(len(blocks.data)) {
			return fmt.Errorf("the block for %#x has a size of %d", page, size)
		}
		for _, entry := range decodeAll[uint16](blocks.take(int(size - blockHeaderSize))) {
			slot := page + uint64(entry)%(1<<offsetBits)
			if entry>>offsetBits != wholeAddress || imports[slot] != "" {
				continue
			}
			word := memory.read(slot, wordSize)
			if word != nil {
				visit(slot, binary.LittleEndian.Uint64(word))
			}
		}
	}
	return nil
}
