package app

import (
	"errors"
	"io"
	"iter"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/setting"
)

// A Decoder undoes the encodings of data. It returns each reading that a receiver might take, the likeliest first.
type Decoder func(u *Unpacking, data []byte) [][]byte

// A Splitter returns the parts of a container.
type Splitter func(u *Unpacking, data []byte) iter.Seq[Entry]

// An Entry is one reading of a file in a container.
type Entry struct {
	Names      []string // each that a receiver might give it
	Data       []byte
	Incomplete bool // the container ends before it does
	IsOther    bool // it is a less likely reading of the entry before
	IsInner    bool // it lies within an entry before, as in a message that is a file itself
}

// ScanCost is the work of scanning one byte that is dense with the literals of rules.
const ScanCost = 16

// An Unpacking is what a Decoder or a Splitter works with. It must pay for all that it does.
type Unpacking struct {
	Settings setting.Values
	Limit    int  // how many bytes of each file are wanted
	ForHook  bool // so the text of a container is wanted too, and not just its files

	// OwnBytes is how many that came on the wire a costly decoder may still take at a discount.
	OwnBytes int

	// These are for the Decoder to set.
	WantsMore bool // the data ended before its stream did
	Damaged   bool // the first reading is only the start of the file

	work       limit.Work
	hasCredit  bool // the reserve is not in debt
	setAside   limit.Work
	borrowed   limit.Work
	freeScan   int // bytes, as many as came on the wire
	ranOut     bool
	overflowed bool // there was more than Limit
	hits       *limit.Hits
	scratch    *[]byte
	tx         *Transaction // nil for the hook
	dir        Direction
}

// Work returns what is left.
func (u *Unpacking) Work() limit.Work { return u.work }

// Spend reports whether there is work left for something, and takes it.
func (u *Unpacking) Spend(cost limit.Work) bool {
	isPaid := u.work.Spend(cost)
	u.ranOut = u.ranOut || !isPaid
	return isPaid
}

// Charge pays for what has been done.
func (u *Unpacking) Charge(cost limit.Work) { u.work = max(u.work-cost, 0) }

// SetAside keeps work for a reading of a size until decoding is over, so that less likely ones cannot starve it.
func (u *Unpacking) SetAside(size int) {
	const toScanAndSplit, leftForOthers = 2 * ScanCost, 4 // at least one part in so many
	share := min(toScanAndSplit*limit.Work(size), u.work-u.work/leftForOthers)
	u.work -= share
	u.setAside += share
}

// CanBorrow reports whether the reserve will go into debt for a cost that cannot be known beforehand.
func (u *Unpacking) CanBorrow() bool { return u.hasCredit && u.borrowed == 0 }

// Borrow charges such a cost to the reserve.
func (u *Unpacking) Borrow(cost limit.Work) { u.borrowed += cost }

// RanOut notes that something was left undone for want of work.
func (u *Unpacking) RanOut() { u.ranOut = true }

// Hit counts a bound.
func (u *Unpacking) Hit(bound limit.Bound) { u.hits[bound]++ }

// Raise notes an event in the message that carries the file.
func (u *Unpacking) Raise(event *Event) {
	if u.tx != nil {
		u.tx.Raise(event, u.dir)
	}
}

// Room returns an empty slice for so many bytes, which lasts until rules have seen the file.
func (u *Unpacking) Room(size int) []byte {
	if u.tx == nil {
		return make([]byte, 0, size)
	}
	return u.tx.reserveUnpacked(u.dir, size)
}

// Clip returns as much of a file as is wanted.
func (u *Unpacking) Clip(data []byte) []byte {
	u.overflowed = u.overflowed || len(data) > u.Limit
	return data[:min(len(data), u.Limit)]
}

// show adds a field for rules to see, as far as its scan can be paid for.
func (u *Unpacking) show(buffer *Buffer, data []byte) {
	const usualRatio, shortField, gistCost = 8, 2000, 2000
	field := Field{Data: data, Buffer: buffer, Direction: u.dir}
	room := u.freeScan + int(u.work/ScanCost)
	scanned := len(data)
	if len(data) > min(room, max(usualRatio*u.freeScan, shortField)) {
		u.Charge(gistCost)
		gist, covered := appendGist((*u.scratch)[:0], data, room)
		*u.scratch = gist
		gist = append(u.Room(len(gist)), gist...)
		field.Data, field.Gist, field.Cut = data[:covered], &gist, covered < len(data)
		u.ranOut = u.ranOut || field.Cut
		scanned = len(gist)
	}
	u.Charge(ScanCost * limit.Work(max(scanned-u.freeScan, 0)))
	u.freeScan = max(u.freeScan-scanned, 0)
	u.tx.addField(field)
}

// ErrEnough is why ReadAll stops at the limit, or when the work runs out.
var ErrEnough = errors.New("no more is wanted")

// ReadAll returns what r gives before an error, up to a size. It wants one byte beyond the limit, to know of it.
func (u *Unpacking) ReadAll(r io.Reader, wanted int) (data []byte, err error) {
	const leastRoom = 32 << 10
	data = (*u.scratch)[:0]
	for err == nil && len(data) < wanted {
		data = slices.Grow(data, leastRoom)
		var n int
		n, err = r.Read(data[len(data):min(cap(data), wanted)])
		data = data[:len(data)+n]
	}
	*u.scratch = data
	switch {
	case len(data) > u.Limit:
		u.Hit(limit.Decompression)
		data = u.Clip(data)
		err = ErrEnough
	case err == nil:
		u.ranOut = true
		err = ErrEnough
	case err == io.EOF:
		err = nil
	}
	return append(u.Room(len(data)), data...), err
}

// newWholeUnpacking returns one that pays by itself for all of a file with so many bytes on the wire.
func newWholeUnpacking(settings setting.Values, wire, largest int) *Unpacking {
	const timesTheUsual = 10 // that covers all that gzip can do
	tariff := limit.Unpacking.Times(settings.Of(setting.WorkFactor))
	return &Unpacking{
		Settings: settings, Limit: largest, hits: new(limit.Hits), scratch: new([]byte),
		OwnBytes: wire, hasCredit: true, work: timesTheUsual * tariff.PerByte * limit.Work(wire),
	}
}
