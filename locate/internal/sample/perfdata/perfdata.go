// Package perfdata reads the files that perf record writes, in their seekable and piped forms.
//
// The layout is that of tools/perf/Documentation/perf.data-file-format.txt in the kernel's source.
// Damage after the header costs the records that it touches, and adds a warning.
package perfdata

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/pinspot/pinspot/locate/internal/sample/perf"
)

const (
	magic = "PERFILE2"

	pipeHeaderSize = 16
	fileHeaderSize = 104

	// The limits are far above what perf writes for the largest machines.
	maxSectionSize = 256 << 20
	maxEvents      = 1 << 16
)

// File is a recording. A piped one describes itself only as its records are read.
type File struct {
	perf.Parser
	Names    map[int]string    // of events, as the user spelt them
	BuildIDs map[string]string // by path, in hexadecimal, perhaps padded with zeros
	Arch     string
	Vendor   string
	CPU      string
	Command  []string // perf's own

	// Partial says why the records end early, and is otherwise empty.
	Partial  string
	Warnings []string

	data       io.Reader
	start, end int64 // of the records in the file; end is 0 where it is not known
}

type section struct{ Offset, Size uint64 }

type fileHeader struct {
	AttrSize           uint64
	Attrs, Data, Types section
	Features           [4]uint64
}

// Open reads the header of a recording. Only the piped form can be read without io.ReaderAt.
func Open(r io.Reader) (*File, error) {
	var start [pipeHeaderSize]byte
	n, err := io.ReadFull(r, start[:])
	switch seen := string(start[:len(magic)]); {
	case err != nil && !isEnd(err):
		return nil, err
	case n == 0:
		return nil, errors.New("not a perf recording: it is empty")
	case seen == "2ELIFREP":
		return nil, errors.New("the recording is from a big-endian machine, which is not supported")
	case seen == "PERFFILE":
		return nil, errors.New("the recording is from a perf older than Linux 3.4, which is not supported")
	case seen != magic:
		return nil, errors.New("not a perf recording: it does not begin with " + magic)
	case err != nil:
		return nil, errTruncatedHeader
	}

	f := &File{Names: map[int]string{}, BuildIDs: map[string]string{}, data: r, start: pipeHeaderSize}
	if binary.LittleEndian.Uint64(start[len(magic):]) != pipeHeaderSize {
		whole, ok := r.(io.ReaderAt)
		if !ok {
			return nil, ErrNotPiped
		}
		if err := f.readHeader(whole); err != nil {
			return nil, err
		}
	}
	f.data = bufio.NewReaderSize(f.data, 1<<16)
	return f, nil
}

// ErrNotPiped is the error for a recording that can only be read from a file.
var ErrNotPiped = errors.New("this recording cannot be read from a pipe: name its file, or record with 'perf record -o -'")

var errTruncatedHeader = errors.New("the recording is truncated within its header, before any sample")

func isEnd(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) }

func (f *File) readHeader(r io.ReaderAt) error {
	var header fileHeader
	if err := binary.Read(io.NewSectionReader(r, pipeHeaderSize, fileHeaderSize), binary.LittleEndian, &header); isEnd(err) {
		return errTruncatedHeader
	} else if err != nil {
		return err
	}
	if err := f.readEvents(r, &header); err != nil {
		return err
	}
	const maxOffset = 1 << 60
	if header.Data.Offset > maxOffset || header.Data.Size > maxOffset {
		return errors.New("the recording's header is damaged: its samples lie beyond any file")
	}
	f.start = int64(header.Data.Offset)
	if header.Data.Size == 0 { // perf writes the size last
		f.data, f.Partial = io.NewSectionReader(r, f.start, maxOffset), "perf record did not finish the file"
		return nil
	}
	f.end = f.start + int64(header.Data.Size)
	f.data = io.NewSectionReader(r, f.start, f.end-f.start)
	return f.readFeatures(r, header.Features[0])
}

func (f *File) readEvents(r io.ReaderAt, header *fileHeader) error {
	const sectionSize, minAttrSize = 16, 64
	size := header.AttrSize
	if size < minAttrSize+sectionSize || header.Attrs.Size < size || header.Attrs.Size/size > maxEvents {
		return fmt.Errorf("the recording's header is damaged: it lists %d bytes of events, of %d each", header.Attrs.Size, size)
	}
	table, err := readSection(r, header.Attrs)
	var idBytes uint64
	for ; err == nil && uint64(len(table)) >= size; table = table[size:] {
		event := f.Declare(perf.DecodeAttr(table[:size-sectionSize]))
		entry := perf.Cursor{Data: table[size-sectionSize:]}
		var ids []byte
		ids, err = readSection(r, section{entry.Uint64(), entry.Uint64()})
		if idBytes += uint64(len(ids)); idBytes > maxSectionSize {
			return errors.New("the recording's header is damaged: its events have too many ids")
		}
		f.identify(event, ids)
	}
	if isEnd(err) {
		return errTruncatedHeader
	}
	return err
}

func (f *File) identify(event int, ids []byte) {
	for ; len(ids) >= 8; ids = ids[8:] {
		f.Identify(binary.LittleEndian.Uint64(ids), event)
	}
}

// readSection takes memory only as bytes come, since a size may be a lie.
func readSection(r io.ReaderAt, s section) ([]byte, error) {
	if s.Size > maxSectionSize || int64(s.Offset) < 0 {
		return nil, fmt.Errorf("the recording's header is damaged: it has a section of %d bytes at byte %d, and the limit is %d", s.Size, s.Offset, maxSectionSize)
	}
	data, err := io.ReadAll(io.NewSectionReader(r, int64(s.Offset), int64(s.Size)))
	if err == nil && uint64(len(data)) < s.Size {
		err = io.ErrUnexpectedEOF
	}
	return data, err
}
