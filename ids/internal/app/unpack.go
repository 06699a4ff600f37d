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
}

// ByteCost is the work of making one byte for rules to see, and of scanning it.
const ByteCost = 5

// An Unpacking is what a Decoder or a Splitter works with. It must pay for all that it does.
type Unpacking struct {
	Settings setting.Values
	Limit    int  // how many bytes of each file are wanted
	ForHook  bool // so the text of a container is wanted too, and not just its files

	// These are for the Decoder to set.
	WantsMore bool // the data ended before its stream did
	Damaged   bool // the first reading is only the start of the file

	work       limit.Work
	ranOut     bool
	overflowed bool // there was more than Limit
	hits       *limit.Hits
	scratch    *[]byte
	tx         *Transaction // nil for the hook
	dir        Direction
}

// Affordable returns how many things of a cost there is work for.
func (u *Unpacking) Affordable(cost limit.Work) int { return int(u.work / cost) }

// Spend reports whether there is work left for something, and takes it.
func (u *Unpacking) Spend(cost limit.Work) bool {
	isPaid := u.work.Spend(cost)
	u.ranOut = u.ranOut || !isPaid
	return isPaid
}

// Charge pays for what has been done.
func (u *Unpacking) Charge(cost limit.Work) { u.work = max(u.work-cost, 0) }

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

// ErrEnough is why ReadAll stops at the limit, or when the work runs out.
var ErrEnough = errors.New("no more is wanted")

// ReadAll returns what r gives before an error, at a cost for each byte.
func (u *Unpacking) ReadAll(r io.Reader, cost limit.Work) (data []byte, err error) {
	const leastRoom = 32 << 10
	wanted := min(u.Limit+1, u.Affordable(cost))
	data = (*u.scratch)[:0]
	for err == nil && len(data) < wanted {
		data = slices.Grow(data, leastRoom)
		var n int
		n, err = r.Read(data[len(data):min(cap(data), wanted)])
		data = data[:len(data)+n]
	}
	*u.scratch = data
	u.Charge(limit.Work(len(data)) * cost)
	switch {
	case len(data) > u.Limit:
		u.Hit(limit.Decompression)
		err = ErrEnough
	case err == nil:
		u.ranOut = true
		err = ErrEnough
	case err == io.EOF: //nolint:errorlint // only a bare EOF is a clean end
		err = nil
	}
	if len(data) > u.Limit {
		u.overflowed = true
		data = data[:u.Limit]
	}
	return append(u.Room(len(data)), data...), err
}
