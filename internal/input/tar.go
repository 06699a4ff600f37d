package input

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"
)

const tarBlockSize = 512

// The fields of a header.
var (
	tarName     = Extent{0, 100}
	tarChecksum = Extent{148, 156}
	tarTarget   = Extent{157, 257}
	tarPrefix   = Extent{345, 500}
)

// isTarHeader goes by the checksum, since the oldest tar has no magic.
func isTarHeader(block []byte) bool {
	if len(block) < tarBlockSize {
		return false
	}
	field := block[tarChecksum.Start:tarChecksum.End]
	if last := field[len(field)-1]; last != ' ' && last != 0 || bytes.IndexByte(block[:tarBlockSize], 0) < 0 {
		return false
	}
	want, err := strconv.ParseInt(string(bytes.Trim(field, " \x00")), 8, 64)
	if err != nil {
		return false
	}
	var unsigned, signed int64
	for i, b := range block[:tarBlockSize] {
		if tarChecksum.Start <= int64(i) && int64(i) < tarChecksum.End {
			b = ' '
		}
		unsigned += int64(b)
		signed += int64(int8(b))
	}
	return want == unsigned || want == signed
}

// tarMembers goes on after an end mark and after a damaged header, as tar --ignore-zeros does.
func tarMembers(name string, content io.Reader) iter.Seq2[File, error] {
	return func(yield func(File, error) bool) {
		t := tarReader{name: name, source: &sequence{source: content}, yield: yield}
		for t.listMembers() && t.findHeader() {
			continue
		}
	}
}

// The methods of a tarReader report whether there may be more to list.
type tarReader struct {
	name      string
	source    *sequence
	yield     func(File, error) bool
	isDamaged bool
}

func (t *tarReader) fail(err error) bool { return t.yield(File{Name: t.name}, err) }

func (t *tarReader) listMembers() bool {
	headers := &tarHeaders{source: t.source}
	archive := tar.NewReader(headers)
	for {
		header, err := headers.next(archive)
		if err != nil {
			return t.endWith(err)
		}
		if header.Typeflag == tar.TypeXGlobalHeader {
			continue
		}
		file := newMember(t.name, header.Name, &tarContent{archive}, header.Size)
		file.entry.target = header.Linkname
		file.entry.labels = headers.labels(header)
		file.entry.isSparse = isSparse(header)
		if !t.yield(file, tarOmission(file.Name, header.Typeflag)) {
			return false
		}
	}
}

// endWith looks also at what the library takes for a clean end: any that is not within a header or a member.
func (t *tarReader) endWith(err error) bool {
	isClean := errors.Is(err, io.EOF)
	switch {
	case t.source.err != nil:
		t.fail(t.source.err)
	case t.source.ended && isClean && t.source.offset%tarBlockSize == 0: // some writers leave the mark out
		t.fail(&Omission{t.name, errNoEnd})
	case t.source.ended:
		t.fail(fmt.Errorf("tar %w", errTruncated))
	case isClean:
		t.isDamaged = false
		return true
	default:
		t.isDamaged = true
		return t.fail(fmt.Errorf("the tar header before byte %d is damaged", t.source.offset))
	}
	return false
}

// hasFormat is set by init, since the table of formats leads here.
var hasFormat func(head []byte) bool

func init() { hasFormat = func(head []byte) bool { return Identify(head) != nil } }

func (t *tarReader) findHeader() bool {
	room := make([]byte, tarBlockSize)
	isExplained := t.isDamaged
	for {
		block := t.source.fill(room)
		switch {
		case isTarHeader(block):
			t.source.putBack(block)
			return true
		case t.source.err != nil:
			t.fail(t.source.err)
			return false
		case len(block) == 0:
			return false
		case isExplained || len(bytes.TrimLeft(block, "\x00")) == 0:
		case hasFormat(block):
			t.source.putBack(block)
			t.yield(t.source.rest(t.name), nil)
			return false
		case t.fail(&Omission{t.name, ErrAfterArchive}):
			isExplained = true
		default:
			return false
		}
	}
}

// tarOmission takes a kind that it does not know for a file, as POSIX asks.
func tarOmission(name string, kind byte) error {
	switch kind {
	case tar.TypeDir:
		return &Omission{name, errMemberFolder}
	case tar.TypeLink, tar.TypeSymlink:
		return &Omission{name, errMemberLink}
	case tar.TypeChar, tar.TypeBlock, tar.TypeFifo:
		return &Omission{name, errMemberKind}
	}
	return nil
}

func isSparse(header *tar.Header) bool {
	for key := range header.PAXRecords {
		if strings.HasPrefix(key, "GNU.sparse.") {
			return true
		}
	}
	return header.Typeflag == tar.TypeGNUSparse
}

type tarContent struct{ archive *tar.Reader }

func (t *tarContent) Read(p []byte) (int, error) {
	n, err := t.archive.Read(p)
	if err == io.ErrUnexpectedEOF { //nolint:errorlint // only a bare one says nothing
		err = errCutShort
	}
	return n, err
}
