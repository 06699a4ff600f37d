package input

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

const (
	zipEntryMagic, zipEndMagic       = "PK\x01\x02", "PK\x05\x06"
	zip64EndMagic, zip64LocatorMagic = "PK\x06\x06", "PK\x06\x07"
	zipEntrySize, zipEndSize         = 46, 22
	zip64EndSize, zip64LocatorSize   = 56, 20
	zip64Field, zipUnicodeNameField  = 0x0001, 0x7075
	zipMadeOnDOS                     = 0
	// MaxZipEnd is how far from the end of an archive its end record may start.
	MaxZipEnd = zipEndSize + math.MaxUint16
)

var (
	errZipDirectory = errors.New("the zip archive's directory is missing or damaged")
	errZipSplit     = errors.New("it is the last part of a split zip archive, and parts are not joined")
)

// A zipEntry is what the directory, or else a member's own header, says of the member.
type zipEntry struct {
	offset           int64 // of its header
	packedSize, size int64
	checksum         uint32
	flags, method    uint16
	storedName, name string
	nameOffset       int64 // in the directory, or 0
}

// The fields of headers are read by their offsets, as a million of them may pass.
func le16(data []byte, at int) uint16 { return binary.LittleEndian.Uint16(data[at:]) }
func le32(data []byte, at int) uint32 { return binary.LittleEndian.Uint32(data[at:]) }

// le64 keeps to sizes that can be added without overflow.
func le64(data []byte, at int) int64 {
	return int64(min(binary.LittleEndian.Uint64(data[at:]), math.MaxInt64/4))
}

// parseZipFields reads the fields that both kinds of header have, from the flags on.
func parseZipFields(fields []byte) (entry zipEntry, nameSize, extraSize int) {
	return zipEntry{
		flags: le16(fields, 0), method: le16(fields, 2), checksum: le32(fields, 8),
		packedSize: int64(le32(fields, 12)), size: int64(le32(fields, 16)),
	}, int(le16(fields, 20)), int(le16(fields, 22))
}

// complete takes the name, and what the extra fields have in place of the usual ones.
func (e *zipEntry) complete(name, extra []byte) {
	e.storedName = string(name)
	e.name = e.storedName
	if !utf8.Valid(name) {
		e.name, _ = charmap.CodePage437.NewDecoder().String(e.storedName) // it has every byte
	}
	for len(extra) >= 4 {
		id, field := le16(extra, 0), extra[4:min(len(extra), 4+int(le16(extra, 2)))]
		extra = extra[4+len(field):]
		switch {
		case id == zip64Field:
			e.widen(field)
		case id == zipUnicodeNameField && len(field) > 5 && le32(field, 1) == crc32.ChecksumIEEE(name):
			e.name = string(field[5:])
		}
	}
}

func (e *zipEntry) widen(field []byte) {
	for _, value := range [...]*int64{&e.size, &e.packedSize, &e.offset} {
		if *value == math.MaxUint32 && len(field) >= 8 {
			*value, field = le64(field, 0), field[8:]
		}
	}
}

// A zipDirectory is where the list of members lies.
type zipDirectory struct {
	Extent
	shift   int64 // the size of what was put before the archive without mending its offsets
	isSplit bool
}

// HasZipEnd reports whether the last bytes of some data, of which MaxZipEnd are enough, end a zip archive.
func HasZipEnd(tail []byte) bool {
	at := bytes.LastIndex(tail, []byte(zipEndMagic))
	return at >= 0 && at+zipEndSize <= len(tail) && at+zipEndSize+int(le16(tail, at+20)) == len(tail)
}

// MayHaveZipEnd is quick, and true of all data in which [FindAppended] finds a zip archive.
func MayHaveZipEnd(data []byte) bool {
	return bytes.Contains(data[max(0, len(data)-MaxZipEnd):], []byte(zipEndMagic))
}

func findZipDirectory(content *io.SectionReader) (zipDirectory, bool) {
	start := max(0, content.Size()-MaxZipEnd-zip64LocatorSize-zip64EndSize)
	tail := bytesAt(content, Extent{start, content.Size()})
	if !MayHaveZipEnd(tail) {
		return zipDirectory{}, false
	}
	for limit := len(tail) - zipEndSize + len(zipEndMagic); limit > 0; {
		at := bytes.LastIndex(tail[:limit], []byte(zipEndMagic))
		if at < 0 {
			break
		}
		directory := parseZipEnd(tail, at, start)
		if directory.isAt(content) {
			return directory, true
		}
		limit = at
	}
	return zipDirectory{}, false
}

func (d zipDirectory) isAt(content *io.SectionReader) bool {
	isAllOfAnEmptyArchive := d.Extent == Extent{}
	return isAllOfAnEmptyArchive || string(bytesAt(content, Extent{d.Start, d.Start + int64(len(zipEntryMagic))})) == zipEntryMagic
}

// parseZipEnd takes the directory to end where the end records start, whatever offset they give it.
func parseZipEnd(tail []byte, at int, tailOffset int64) zipDirectory {
	disk, size, offset := uint32(le16(tail, at+4)), int64(le32(tail, at+12)), int64(le32(tail, at+16))
	wide := at - zip64LocatorSize - zip64EndSize
	if wide >= 0 && bytes.HasPrefix(tail[wide:], []byte(zip64EndMagic)) && bytes.HasPrefix(tail[wide+zip64EndSize:], []byte(zip64LocatorMagic)) {
		at, disk, size, offset = wide, le32(tail, wide+16), le64(tail, wide+40), le64(tail, wide+48)
	}
	end := tailOffset + int64(at)
	return zipDirectory{Extent: Extent{end - size, end}, shift: end - size - offset, isSplit: disk != 0}
}

// entries returns those before any damage.
func (d zipDirectory) entries(content *io.SectionReader) (entries []zipEntry, err error) {
	if d.isSplit {
		return nil, errZipSplit
	}
	source := bufio.NewReader(io.NewSectionReader(content, d.Start, d.End-d.Start))
	var header [zipEntrySize]byte
	var rest []byte
	for offset := d.Start; offset < d.End; offset += int64(zipEntrySize + len(rest)) {
		_, err := io.ReadFull(source, header[:])
		if err != nil || string(header[:4]) != zipEntryMagic {
			return entries, errZipDirectory
		}
		entry, nameSize, extraSize := parseZipFields(header[8:])
		rest = append(rest[:0], make([]byte, nameSize+extraSize+int(le16(header[:], 32)))...)
		_, err = io.ReadFull(source, rest)
		if err != nil {
			return entries, errZipDirectory
		}
		entry.offset, entry.nameOffset = int64(le32(header[:], 42)), offset+zipEntrySize
		entry.complete(rest[:nameSize], rest[nameSize:nameSize+extraSize])
		entry.offset += d.shift
		if header[5] == zipMadeOnDOS {
			entry.name = strings.ReplaceAll(entry.name, `\`, "/")
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

// bytesAt returns as much of an extent as can be read.
func bytesAt(file io.ReaderAt, extent Extent) []byte {
	if extent.Start < 0 {
		return nil
	}
	data := make([]byte, extent.End-extent.Start)
	n, _ := file.ReadAt(data, extent.Start) // to the callers, it is damage like any other
	return data[:n]
}
