package xz

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"hash/crc32"
	"hash/crc64"
	"io"
	"slices"

	"github.com/ulikunitz/xz/lzma"

	"github.com/pinspot/pinspot/internal/input/branch"
)

// The flags of a block.
const (
	filterCountMask = 0x03
	hasPackedSize   = 0x40
	hasSize         = 0x80
)

// The ids of filters.
const (
	delta = iota + 3
	x86
	powerPC
	itanium
	arm
	thumb
	sparc
	arm64
	riscv
	lzma2 = 0x21
)

// The ids of checks.
const checkCRC32, checkCRC64, checkSHA256 = 1, 4, 10

var branchFilters = map[uint64]branch.Filter{
	powerPC: branch.PowerPC, itanium: branch.Itanium, arm: branch.ARM, thumb: branch.Thumb,
	sparc: branch.SPARC, arm64: branch.ARM64, riscv: branch.RISCV,
}

type block struct {
	content io.Reader
	size    uint64
	check   hash.Hash // nil if there is none, or if it is one of those that the format reserves
}

func (b *block) read(p []byte) (int, error) {
	n, err := b.content.Read(p)
	b.size += uint64(n)
	if b.check != nil {
		b.check.Write(p[:n])
	}
	return n, err
}

func (r *reader) checkID() byte { return r.flags[1] & 0x0f }

func (r *reader) startBlock(sizeCode byte) error {
	rest, err := r.source.next((int(sizeCode)+1)*alignment - 1)
	if err != nil {
		return err
	}
	if !isSealed(append([]byte{sizeCode}, rest...)) {
		return errHeader
	}
	filters, err := parseFilters(rest[0], bytes.NewBuffer(rest[1:len(rest)-crc32.Size]))
	if err != nil {
		return err
	}
	var content io.Reader = &r.source
	for i, f := range slices.Backward(filters) {
		if (f.id == lzma2) != (i == len(filters)-1) {
			return errFilter
		}
		content, err = f.open(content, r.maxWindow)
		if err != nil {
			return err
		}
	}
	r.block = &block{content: content}
	switch r.checkID() {
	case checkCRC32:
		r.block.check = crc32.NewIEEE()
	case checkCRC64:
		r.block.check = crc64.New(crc64.MakeTable(crc64.ECMA))
	case checkSHA256:
		r.block.check = sha256.New()
	}
	return nil
}

func (r *reader) finishBlock() error {
	finished := r.block
	r.block = nil
	checkSize := 0
	if r.checkID() > 0 {
		checkSize = crc32.Size << ((r.checkID() - 1) / 3)
	}
	r.blocks.add(r.source.size+uint64(checkSize), finished.size)
	trailer, err := r.source.next(r.source.padding() + checkSize)
	if err != nil || finished.check == nil {
		return err
	}
	sum := finished.check.Sum(nil)
	if r.checkID() != checkSHA256 {
		slices.Reverse(sum) // CRCs are stored with the low byte first
	}
	if !bytes.HasSuffix(trailer, sum) {
		return errChecksum
	}
	return nil
}

type filter struct {
	id         uint64
	properties []byte
}

func parseFilters(flags byte, fields *bytes.Buffer) ([]filter, error) {
	for _, flag := range [...]byte{hasPackedSize, hasSize} {
		if flags&flag != 0 {
			_, _ = binary.ReadUvarint(fields) // the index has both again
		}
	}
	filters := make([]filter, flags&filterCountMask+1)
	for i := range filters {
		id, idErr := binary.ReadUvarint(fields)
		size, sizeErr := binary.ReadUvarint(fields)
		if idErr != nil || sizeErr != nil || size > uint64(fields.Len()) {
			return nil, errHeader
		}
		filters[i] = filter{id, fields.Next(int(size))}
	}
	return filters, nil
}

func (f filter) open(source io.Reader, maxWindow int) (io.Reader, error) {
	position := branch.StartOf(f.properties)
	switch {
	case f.id == lzma2 && len(f.properties) == 1:
		return NewLZMA2Reader(source, f.properties[0], maxWindow)
	case f.id == delta && len(f.properties) == 1:
		return branch.NewReader(source, branch.Delta(int(f.properties[0])+1), 0), nil
	case f.id == x86:
		return branch.NewReader(source, branch.X86(), position), nil
	case branchFilters[f.id] != nil:
		return branch.NewReader(source, branchFilters[f.id], position), nil
	}
	return nil, errFilter
}

// NewLZMA2Reader reads bare LZMA2, whose one property is the size of its window. The window grows as it is
// filled, to maxWindow at most.
func NewLZMA2Reader(source io.Reader, property byte, maxWindow int) (io.Reader, error) {
	window, err := lzma.DecodeDictCap(property)
	if err != nil {
		return nil, err
	}
	return lzma.Reader2Config{DictCap: int(min(window, int64(maxWindow)))}.NewReader2(source)
}
