// Package magic tells common types of file by their first bytes, under the words that libmagic has for them.
package magic

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
)

// A Type is a kind of file. Zero is any other.
type Type uint8

type row struct {
	opening string
	also    func(head []byte) bool // nil if the opening is enough
	phrases []string               // each starts a part of libmagic's description
}

// The first row that fits decides.
var rows = []row{
	{"MZ", isPE(0x20b), []string{"PE32+ executable", "executable for MS Windows", "for MS Windows"}},
	{"MZ", isPE(0x10b), []string{"PE32 executable", "executable for MS Windows", "for MS Windows"}},
	{"MZ", nil, []string{"MS-DOS executable"}},
	{"\x7fELF\x01", nil, []string{"ELF 32-bit"}},
	{"\x7fELF\x02", nil, []string{"ELF 64-bit"}},
	{"\xcf\xfa\xed\xfe", nil, []string{"Mach-O 64-bit"}},
	{"\xce\xfa\xed\xfe", nil, []string{"Mach-O"}},
	{"dex\n", nil, []string{"Dalvik dex file"}},
	{"L\x00\x00\x00\x01\x14\x02\x00", nil, []string{"MS Windows shortcut"}},
	{"%PDF-", nil, []string{"PDF document"}},
	{"{\\rtf", nil, []string{"Rich Text Format data"}},
	{"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", nil, []string{"Composite Document File V2 Document"}},
	{"\x89PNG\r\n\x1a\n", nil, []string{"PNG image data"}},
	{"\xff\xd8\xff", nil, []string{"JPEG image data"}},
	{"GIF8", nil, []string{"GIF image data"}},
	{"FWS", nil, []string{"Macromedia Flash data"}},
	{"CWS", nil, []string{"Macromedia Flash data"}},
	{"ZWS", nil, []string{"Macromedia Flash data"}},
	{"PK\x03\x04", nil, []string{"Zip archive data"}},
	{"Rar!\x1a\x07", nil, []string{"RAR archive data"}},
	{"7z\xbc\xaf\x27\x1c", nil, []string{"7-zip archive data"}},
	{"MSCF\x00\x00\x00\x00", nil, []string{"Microsoft Cabinet archive data"}},
	{"\x1f\x8b", nil, []string{"gzip compressed data"}},
	{"BZh", nil, []string{"bzip2 compressed data"}},
	{"\xfd7zXZ\x00", nil, []string{"XZ compressed data"}},
}

// isPE tests the number that starts the optional header.
func isPE(kind uint16) func([]byte) bool {
	const pointerAt, kindAt = 0x3c, 24
	return func(head []byte) bool {
		if len(head) < pointerAt+4 {
			return false
		}
		header := head[min(uint64(binary.LittleEndian.Uint32(head[pointerAt:])), uint64(len(head))):]
		return len(header) >= kindAt+2 && bytes.HasPrefix(header, []byte("PE\x00\x00")) && binary.LittleEndian.Uint16(header[kindAt:]) == kind
	}
}

// Of returns the type of the file with a start.
func Of(head []byte) Type {
	return Type(1 + slices.IndexFunc(rows, func(r row) bool {
		return bytes.HasPrefix(head, []byte(r.opening)) && (r.also == nil || r.also(head))
	}))
}

// vague are the starts of phrases that libmagic also says of many types that are not known here.
var vague = []string{"executable for ", "for ms ", "ms windows ", "ms-dos ", "microsoft "}

// Described returns the types with a phrase that starts with some words, in either letter case.
func Described(words string) (types []Type) {
	const shortest = 3
	startsSo := func(phrase string) bool { return strings.HasPrefix(strings.ToLower(phrase), strings.ToLower(words)) }
	if len(words) < shortest || slices.ContainsFunc(vague, startsSo) {
		return nil
	}
	for i, r := range rows {
		if slices.ContainsFunc(r.phrases, startsSo) {
			types = append(types, Type(i+1))
		}
	}
	return types
}
