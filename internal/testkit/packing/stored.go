package packing

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"unicode/utf16"
)

// No library writes the formats in this file, so their members are stored without compression.

var le = binary.LittleEndian

// Cpio returns an archive in the new ASCII format.
func Cpio(members ...Member) (archive []byte) {
	const regularFile = 0o100644
	pad := func() { archive = append(archive, make([]byte, -len(archive)&3)...) }
	for _, m := range append(slices.Clip(members), Member{Name: "TRAILER!!!"}) {
		archive = fmt.Appendf(archive, "070701%08x%08x%032x%08x%032x%08x%08x%s\x00", 0, regularFile, 0, len(m.Content), 0, len(m.Name)+1, 0, m.Name)
		pad()
		archive = append(archive, m.Content...)
		pad()
	}
	return archive
}

// RPM returns a package whose headers have no tags.
func RPM(payload []byte) []byte {
	lead := "\xed\xab\xee\xdb" + strings.Repeat("\x00", 92)
	header := "\x8e\xad\xe8\x01" + strings.Repeat("\x00", 11) + "\x04data"
	return append([]byte(lead+header+"\x00\x00\x00\x00"+header), payload...)
}

// Rar4 returns an archive in the format of RAR 1.5 to 4.
func Rar4(members ...Member) []byte {
	const mainBlock, fileBlock, endBlock, hasData = 0x73, 0x74, 0x7b, 0x8000
	archive := []byte("Rar!\x1a\x07\x00")
	add := func(kind byte, flags uint16, fields []byte) {
		header := append(le.AppendUint16(le.AppendUint16([]byte{kind}, flags), uint16(7+len(fields))), fields...)
		archive = append(le.AppendUint16(archive, uint16(crc32.ChecksumIEEE(header))), header...)
	}
	add(mainBlock, 0, make([]byte, 6))
	for _, m := range members {
		size := le.AppendUint32(nil, uint32(len(m.Content)))
		const system, timeVersionAndMethod, attributes = "\x02", "\x00\x00\x21\x50\x14\x30", "\x20\x00\x00\x00"
		add(fileBlock, hasData, slices.Concat(size, size, []byte(system), sum(m.Content), []byte(timeVersionAndMethod),
			le.AppendUint16(nil, uint16(len(m.Name))), []byte(attributes+strings.ReplaceAll(m.Name, "/", `\`))))
		archive = append(archive, m.Content...)
	}
	add(endBlock, 0, nil)
	return archive
}

// Rar5 returns an archive in the format of RAR 5.
func Rar5(members ...Member) []byte {
	const mainBlock, fileBlock, endBlock, hasData, hasChecksum, onUnix = 1, 2, 5, 2, 4, 1
	archive := []byte("Rar!\x1a\x07\x01\x00")
	add := func(fields ...[]byte) {
		header := slices.Concat(fields...)
		header = append(binary.AppendUvarint(nil, uint64(len(header))), header...)
		archive = slices.Concat(archive, sum(header), header)
	}
	add([]byte{mainBlock, 0, 0})
	for _, m := range members {
		size := binary.AppendUvarint(nil, uint64(len(m.Content)))
		add([]byte{fileBlock, hasData}, size, []byte{hasChecksum}, size, []byte{0}, sum(m.Content), []byte{0, onUnix},
			binary.AppendUvarint(nil, uint64(len(m.Name))), []byte(m.Name))
		archive = append(archive, m.Content...)
	}
	add([]byte{endBlock, 0, 0})
	return archive
}

// SevenZip returns a solid archive of at least one member.
func SevenZip(members ...Member) []byte {
	const end, header, mainStreams, files, packInfo, unpackInfo, subStreams = 0, 1, 4, 5, 6, 7, 8
	const size, checksums, folder, unpackSize, streamCount, name = 9, 10, 11, 12, 13, 17
	number := func(n int) []byte { return le.AppendUint64([]byte{0xff}, uint64(n)) }
	var data, sizes, sums []byte
	names := []byte{0}
	for i, m := range members {
		data = append(data, m.Content...)
		sums = append(sums, sum(m.Content)...)
		if i < len(members)-1 {
			sizes = append(sizes, number(len(m.Content))...)
		}
		for _, unit := range utf16.Encode([]rune(m.Name + "\x00")) {
			names = le.AppendUint16(names, unit)
		}
	}
	oneFolderOfCopy := []byte{folder, 1, 0, 1, 1, 0}
	list := slices.Concat(
		[]byte{header, mainStreams, packInfo, 0, 1, size}, number(len(data)),
		[]byte{end, unpackInfo}, oneFolderOfCopy, []byte{unpackSize}, number(len(data)),
		[]byte{end, subStreams, streamCount}, number(len(members)), []byte{size}, sizes, []byte{checksums, 1}, sums,
		[]byte{end, end, files}, number(len(members)), []byte{name}, number(len(names)), names, []byte{end, end})
	start := append(le.AppendUint64(le.AppendUint64(nil, uint64(len(data))), uint64(len(list))), sum(list)...)
	return slices.Concat([]byte("7z\xbc\xaf\x27\x1c\x00\x04"), sum(start), start, data, list)
}

func sum(data []byte) []byte { return le.AppendUint32(nil, crc32.ChecksumIEEE(data)) }
