// Package sevenzip reads the structure of a 7z archive: its members, and the blocks that they are packed in.
// The library for it takes time by the square of the blocks, of which an archive may have one for each member.
package sevenzip

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"iter"
	"unicode/utf16"
)

// Magic is what an archive starts with.
const Magic = "7z\xbc\xaf\x27\x1c"

const (
	maxMembers = 1 << 21
	// A packed list may unpack to maxList bytes, and beyond minListLimit to so many times the archive's size.
	minListLimit, maxList, maxListRatio = 1 << 20, 256 << 20, 1024
)

var (
	errCutShort = errors.New("it is cut short, before the end of the list of its members")
	errDamaged  = errors.New("the list of its members is damaged")
	errTooMany  = fmt.Errorf("the list of its members is too long: the limits are %d members and %d MiB", maxMembers, maxList>>20)
)

// A start opens an archive, and says where its list of members is.
type start struct {
	_                    [len(Magic) + 2]byte
	Checksum             uint32 // of the rest
	ListOffset, ListSize uint64
	ListChecksum         uint32
}

const startSize, checkedFrom = 32, 12

func parseStart(head []byte) (s start, isIntact bool) {
	_, err := binary.Decode(head, binary.LittleEndian, &s)
	return s, err == nil && s.Checksum == crc32.ChecksumIEEE(head[checkedFrom:startSize])
}

// HasStart reports whether head opens an archive, checksum and all.
func HasStart(head []byte) bool {
	_, isIntact := parseStart(head)
	return isIntact
}

// An Archive has had its list read.
type Archive struct {
	streams
	count                  int
	hasNoData, isEmptyFile bitmap
	names                  []byte // in UTF-16, each ended by a zero
	namesOffset            int64  // in the file, or 0 if the list is packed
}

// A Member is a file or a directory. Those of one block follow each other in it.
type Member struct {
	Name               string
	NameStart, NameEnd int64 // in the file; both are 0 if the list is packed
	IsDirectory        bool
	Block              *Block // nil if it has no data
	Size               int64
	Checksum           Checksum
}

// A Checksum is a CRC-32, which an archive may leave out.
type Checksum struct {
	Value   uint32
	IsKnown bool
}

// Open reads the list of members. The methods are by their ids.
func Open(file *io.SectionReader, methods map[string]Method) (*Archive, error) {
	head, _ := io.ReadAll(io.NewSectionReader(file, 0, startSize)) // less is damage like any other
	s, isIntact := parseStart(head)
	room := uint64(file.Size() - startSize)
	switch {
	case !isIntact:
		return nil, errDamaged
	case s.ListOffset > room || s.ListSize > room-s.ListOffset:
		return nil, errCutShort
	case s.ListSize > maxList:
		return nil, errTooMany
	case s.ListSize == 0 && s.ListOffset == 0:
		return &Archive{}, nil
	}
	offset := startSize + int64(s.ListOffset)
	list, err := readList(io.NewSectionReader(file, offset, int64(s.ListSize)), Checksum{s.ListChecksum, true})
	if err != nil {
		return nil, err
	}
	p := &parser{data: list, source: &source{file, methods}}
	if p.accept(idPackedList) {
		offset = 0
		p.data, err = unpackList(p)
		if err != nil {
			return nil, err
		}
	}
	return p.archive(offset)
}

func readList(source io.Reader, want Checksum) ([]byte, error) {
	list, err := io.ReadAll(source)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w: %w", errDamaged, err)
	case want.IsKnown && want.Value != crc32.ChecksumIEEE(list):
		return nil, errDamaged
	}
	return list, nil
}

func unpackList(p *parser) ([]byte, error) {
	packed := p.streams()
	if p.err != nil || len(packed.blocks) != 1 {
		return nil, errDamaged
	}
	block := &packed.blocks[0]
	if block.size > min(maxList, minListLimit+maxListRatio*p.source.file.Size()) {
		return nil, errTooMany
	}
	content, err := block.Open()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errDamaged, err)
	}
	defer content.Close() //nolint:errcheck // it only frees memory
	return readList(content, block.checksum)
}

// Members yields them in order.
func (a *Archive) Members() iter.Seq[Member] {
	return func(yield func(Member) bool) {
		var nameAt, withData, withoutData int
		for i := range a.count {
			var m Member
			nameStart := nameAt
			m.Name, nameAt = a.nameAt(nameAt)
			if a.namesOffset > 0 {
				m.NameStart, m.NameEnd = a.namesOffset+int64(nameStart), a.namesOffset+int64(nameAt)
			}
			if a.hasNoData.has(i) {
				m.IsDirectory = !a.isEmptyFile.has(withoutData)
				withoutData++
			} else {
				part := a.parts[withData]
				m.Block, m.Size, m.Checksum = &a.blocks[part.block], part.size, part.checksum
				withData++
			}
			if !yield(m) {
				return
			}
		}
	}
}

func (a *Archive) nameAt(at int) (name string, next int) {
	var units []uint16
	for ; at+2 <= len(a.names); at += 2 {
		if bytes.HasPrefix(a.names[at:], []byte{0, 0}) {
			return string(utf16.Decode(units)), at + 2
		}
		units = append(units, binary.LittleEndian.Uint16(a.names[at:]))
	}
	return string(utf16.Decode(units)), at
}
