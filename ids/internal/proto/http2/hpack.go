package http2

// The decoder of package hpack stops at the first fault and hides changes of the table's size. This one reads on and
// reports both. It borrows that package's Huffman code and static table.

import (
	"bytes"
	"cmp"
	"math"
	"sync"

	"golang.org/x/net/http2/hpack"

	"github.com/pinspot/pinspot/ids/internal/wire"
)

const (
	firstTableSize = 4096
	entryOverhead  = 32 // what RFC 7541 counts for a field beside its bytes
)

// A form is a way to encode a field: the bits that mark it, and how many of the first byte are left for a number.
type form struct{ mark, numberBits byte }

var (
	indexedForm  = form{0x80, 7}
	insertedForm = form{0x40, 6}
	resizingForm = form{0x20, 5}
	passingForm  = form{0x00, 4} // a literal that stays out of the table
	huffmanForm  = form{0x80, 7} // of a string
)

func (f form) marks(first byte) bool { return first&f.mark != 0 }

// A tableEntry is a field that later blocks can refer to.
type tableEntry struct {
	name, value string
	usedIn      uint32 // the last block that did
}

func (e *tableEntry) size() int { return len(e.name) + len(e.value) + entryOverhead }

var staticTable = sync.OnceValue(func() (table []tableEntry) {
	reader := hpack.NewDecoder(0, nil)
	for index := byte(1); ; index++ {
		fields, err := reader.DecodeFull([]byte{indexedForm.mark | index})
		if err != nil {
			return table
		}
		table = append(table, tableEntry{name: fields[0].Name, value: fields[0].Value})
	}
})

type itemKind uint8

const (
	aField itemKind = iota
	aResizing
	refused // a field that was not worth its copy
	unknownIndex
	zeroIndex
	hugeNumber
	cutShort // or its Huffman code is broken
)

// An item is one thing in a block. Its bytes last until the next is read.
type item struct {
	kind        itemKind
	name, value []byte
	tableSize   uint64

	borrowed   int  // how many of its bytes came from a table
	isNameless bool // the table lacks its name
	isRepeat   bool // the block has had this entry of the dynamic table before
}

// A decoder reads the blocks of one direction.
//
// Indexes count from the newest entry, so a table that is larger than the sender's, or lacks its oldest entries, never
// gives a wrong field. It therefore does not shrink, and can start afresh after a gap.
type decoder struct {
	table    []tableEntry // oldest first
	size     int
	capacity int
	most     int  // that the capacity may be
	isCapped bool // the peers have agreed on more

	blocks     uint32
	overflowed bool // an entry was dropped that the sender may still have
	text       bytes.Buffer
}

// allow makes room for a table of a size.
func (d *decoder) allow(size uint64) {
	d.capacity = max(d.capacity, int(min(size, uint64(d.most))))
	d.isCapped = size > uint64(d.most)
}

func (d *decoder) forget() { d.table, d.size = nil, 0 }

func (d *decoder) insert(e tableEntry) {
	d.table = append(d.table, e)
	d.size += e.size()
	for d.size > d.capacity {
		d.size -= d.table[0].size()
		d.table[0] = tableEntry{}
		d.table = d.table[1:]
		d.overflowed = d.overflowed || d.isCapped
	}
}

// lookUp returns nil if there is no such entry.
func (d *decoder) lookUp(index uint64) (e *tableEntry, isDynamic bool) {
	static := staticTable()
	switch {
	case index == 0 || index > uint64(len(static)+len(d.table)):
		return nil, false
	case index <= uint64(len(static)):
		return &static[index-1], false
	}
	return &d.table[len(d.table)+len(static)-int(index)], true
}

// next reads an item from a block that is not at its end. After hugeNumber or cutShort, no more can be read.
// A field is refused unless mayCopy agrees, which is asked before any bytes are taken from a table.
func (d *decoder) next(r *wire.Reader, mayCopy func(item) bool) item {
	d.text.Reset()
	first := r.Rest()[0]
	f := passingForm
	for _, other := range [...]form{resizingForm, insertedForm, indexedForm} {
		if other.marks(first) {
			f = other
		}
	}
	number, fault := readNumber(r, f)
	switch {
	case fault != aField:
		return item{kind: fault}
	case f == resizingForm:
		d.allow(number)
		return item{kind: aResizing, tableSize: number}
	case f == indexedForm:
		return d.indexed(number, mayCopy)
	}
	return d.literal(r, number, f == insertedForm, mayCopy)
}

func (d *decoder) indexed(index uint64, mayCopy func(item) bool) item {
	e, isDynamic := d.lookUp(index)
	switch {
	case index == 0:
		return item{kind: zeroIndex}
	case e == nil:
		return item{kind: unknownIndex}
	}
	it := item{borrowed: len(e.name) + len(e.value)}
	if isDynamic {
		it.isRepeat = e.usedIn == d.blocks
		e.usedIn = d.blocks
	}
	if !mayCopy(it) {
		return item{kind: refused}
	}
	d.text.WriteString(e.name)
	d.text.WriteString(e.value)
	it.name, it.value = d.text.Bytes()[:len(e.name)], d.text.Bytes()[len(e.name):]
	return it
}

// literal gives an empty name for one that the table lacks, so that the value is still seen and later indexes hold.
func (d *decoder) literal(r *wire.Reader, nameIndex uint64, isInserted bool, mayCopy func(item) bool) (it item) {
	var e tableEntry
	if nameIndex == 0 {
		it.kind = d.readString(r)
	} else if known, _ := d.lookUp(nameIndex); known != nil {
		e.name = known.name
	}
	nameSize := d.text.Len()
	if it.kind == aField {
		it.kind = d.readString(r)
	}
	if it.kind != aField {
		return it
	}
	it.borrowed = len(e.name)
	it.isNameless = nameIndex != 0 && e.name == ""
	valueEnd := d.text.Len()
	isCopied := mayCopy(it)
	if isCopied {
		d.text.WriteString(e.name)
	}
	text := d.text.Bytes()
	it.name, it.value = text[valueEnd:], text[nameSize:valueEnd]
	if nameIndex == 0 {
		it.name = text[:nameSize]
	}
	if isInserted {
		e.name = cmp.Or(e.name, string(text[:nameSize]))
		e.value, e.usedIn = string(it.value), d.blocks
		d.insert(e)
	}
	if !isCopied {
		return item{kind: refused}
	}
	return it
}

// readString appends one to the decoder's text.
func (d *decoder) readString(r *wire.Reader) (fault itemKind) {
	isHuffman := r.Len() > 0 && huffmanForm.marks(r.Rest()[0])
	size, fault := readNumber(r, huffmanForm)
	if fault != aField {
		return fault
	}
	data := r.Bytes(int(min(size, math.MaxInt32)))
	if !r.OK() {
		return cutShort
	}
	if !isHuffman {
		d.text.Write(data)
	} else if _, err := hpack.HuffmanDecode(&d.text, data); err != nil {
		return cutShort
	}
	return aField
}

func readNumber(r *wire.Reader, f form) (number uint64, fault itemKind) {
	const moreFollows, digitBits = 0x80, 7
	allSet := uint64(1)<<f.numberBits - 1
	number = uint64(r.Uint8()) & allSet
	hasMore := number == allSet
	for shift := 0; hasMore; shift += digitBits {
		b := r.Uint8()
		digit := uint64(b &^ moreFollows)
		number += digit << shift
		if number > math.MaxUint32 || digit != 0 && shift >= 32 {
			return 0, hugeNumber
		}
		hasMore = b&moreFollows != 0
	}
	if !r.OK() {
		return 0, cutShort
	}
	return number, aField
}
