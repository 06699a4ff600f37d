package input

import (
	"archive/zip"
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"strings"

	"github.com/klauspost/compress/flate"
)

// ZipMemberMagic starts the header of each member of a zip archive.
const ZipMemberMagic = "PK\x03\x04"

const zipEncrypted = 1

var errEncrypted = errors.New("it is encrypted")

// zipHeader comes before the name, the extra fields and the content of a member.
type zipHeader struct {
	Magic                      [len(ZipMemberMagic)]byte
	Version, System            uint8
	Flags, Method, Time, Date  uint16
	Checksum, PackedSize, Size uint32
	NameSize, ExtraSize        uint16
}

var zipHeaderSize = binary.Size(zipHeader{})

func zipMembers(name string, content *io.SectionReader) iter.Seq2[File, error] {
	return func(yield func(File, error) bool) {
		archive, err := zip.NewReader(content, content.Size())
		if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is written by these names
			yield(File{Name: name}, fmt.Errorf("the zip archive's directory is missing or damaged: %w", err))
			return
		}
		archive.RegisterDecompressor(zip.Deflate, new(inflater).restart)
		for _, entry := range archive.File {
			isFolder := strings.HasSuffix(entry.Name, "/") && entry.UncompressedSize64 == 0
			if !isFolder && !yield(zipMember(name, entry)) {
				return
			}
		}
	}
}

func zipMember(archive string, entry *zip.File) (File, error) {
	file := File{Name: memberName(archive, entry.Name), memberSize: int64(min(entry.UncompressedSize64, math.MaxInt64))}
	start, err := entry.DataOffset()
	if err != nil {
		return file, err
	}
	const maxSize = math.MaxInt64 / 2
	file.extent = Extent{start - int64(zipHeaderSize+len(entry.Name)), start + int64(min(entry.CompressedSize64, maxSize))}
	err = checkZipMethod(entry.Flags, entry.Method)
	if err == nil {
		file.member, err = entry.Open() // closing it would free nothing
	}
	return file, err
}

func checkZipMethod(flags, method uint16) error {
	switch {
	case flags&zipEncrypted != 0:
		return errEncrypted
	case method != zip.Store && method != zip.Deflate:
		return fmt.Errorf("zip's method %d of compression is not read", method)
	}
	return nil
}

// An inflater serves one member after another, since a new one costs more than most members do.
type inflater struct {
	source bufio.Reader
	stream io.ReadCloser
}

func (i *inflater) restart(packed io.Reader) io.ReadCloser {
	i.source.Reset(packed)
	if i.stream == nil {
		i.stream = flate.NewReader(&i.source)
		return i.stream
	}
	_ = i.stream.(flate.Resetter).Reset(&i.source, nil) // it reads nothing yet
	return i.stream
}

// A ZipMember is known by its own header alone, in an archive whose bounds are not known.
type ZipMember struct {
	Name          string
	flags, method uint16
}

// ReadZipHeader reads up to the content of a member. It returns false for bytes that start with
// ZipMemberMagic by chance.
func ReadZipHeader(r io.Reader) (ZipMember, bool) {
	const firstVersion, lastVersion, lastMethod, maxName, maxExtra = 10, 63, 99, 1024, 4096
	var header zipHeader
	err := binary.Read(r, binary.LittleEndian, &header)
	isKnown := firstVersion <= header.Version && header.Version <= lastVersion && header.Method <= lastMethod
	if err != nil || !isKnown || header.NameSize == 0 || header.NameSize > maxName || header.ExtraSize > maxExtra {
		return ZipMember{}, false
	}
	fields := make([]byte, header.NameSize+header.ExtraSize)
	_, err = io.ReadFull(r, fields)
	name := string(fields[:header.NameSize])
	isText := !strings.ContainsFunc(name, func(c rune) bool { return c < ' ' })
	return ZipMember{name, header.Flags, header.Method}, err == nil && isText
}

// IsStored reports whether the content follows the header as it is.
func (m ZipMember) IsStored() bool { return m.method == zip.Store && m.flags&zipEncrypted == 0 }

// Open returns the content of a member that is not stored, from what follows its header.
func (m ZipMember) Open(packed io.Reader) (io.Reader, error) {
	err := checkZipMethod(m.flags, m.method)
	if err != nil {
		return nil, err
	}
	return flate.NewReader(packed), nil
}
