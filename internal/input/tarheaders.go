package input

import (
	"archive/tar"
	"bytes"
	"errors"
	"slices"
	"strings"
)

// maxTarHeaders is more than the headers of one member take, but for a huge name or map of holes.
const maxTarHeaders = 32 << 10

// tarHeaders lies under the library's reader, and keeps the blocks of which that makes a header.
type tarHeaders struct {
	source   *sequence
	isActive bool
	recent   []byte
}

func (t *tarHeaders) Read(p []byte) (int, error) {
	n, err := t.source.Read(p)
	if t.isActive {
		t.recent = slices.Delete(t.recent, 0, max(0, len(t.recent)-maxTarHeaders))
		t.recent = append(t.recent, p[:n]...)
	}
	return n, err
}

func (t *tarHeaders) next(archive *tar.Reader) (*tar.Header, error) {
	t.recent, t.isActive = t.recent[:0], true
	header, err := archive.Next()
	t.isActive = false
	if errors.Is(err, tar.ErrInsecurePath) { // nothing is written by these names
		err = nil
	}
	return header, err
}

// labels returns where the latest headers spell the name and the target, whole or in part.
func (t *tarHeaders) labels(header *tar.Header) (found []Extent) {
	blocks := t.recent[len(t.recent)%tarBlockSize:]
	start := t.source.offset - int64(len(blocks))
	for at := 0; at < len(blocks); at += tarBlockSize {
		offset := start + int64(at)
		block := blocks[at : at+tarBlockSize]
		if len(blocks) == tarBlockSize || isTarHeader(block) {
			found = appendField(found, block, offset, tarName, header.Name)
			found = appendField(found, block, offset, tarPrefix, header.Name)
			found = appendField(found, block, offset, tarTarget, header.Linkname)
		}
	}
	for _, text := range [...]string{header.Name, header.Linkname} {
		at := indexOfRecord(blocks, text)
		if at >= 0 {
			found = append(found, Extent{start + int64(at), start + int64(at+len(text))})
		}
	}
	return found
}

// appendField adds the field if it holds some of text. That of a pax header has a folder of its own put in.
func appendField(found []Extent, block []byte, offset int64, field Extent, text string) []Extent {
	value, _, _ := bytes.Cut(block[field.Start:field.End], []byte{0})
	start := offset + field.Start
	before, rest, _ := strings.Cut(string(value), "PaxHeader")
	_, after, _ := strings.Cut(rest, "/")
	if before != "" && strings.Contains(text, before) {
		found = append(found, Extent{start, start + int64(len(before))})
	}
	if after != "" && strings.Contains(text, after) {
		found = append(found, Extent{start + int64(len(value)-len(after)), start + int64(len(value))})
	}
	return found
}

// indexOfRecord finds text as the value of a pax record, or as GNU's long name.
func indexOfRecord(blocks []byte, text string) int {
	if text == "" || len(blocks) == tarBlockSize {
		return -1
	}
	const key = "path="
	at := bytes.Index(blocks, []byte(key+text+"\n"))
	switch {
	case at >= 0:
		return at + len(key)
	case int64(len(text)) >= tarName.End:
		return bytes.Index(blocks, []byte(text+"\x00"))
	}
	return -1
}
