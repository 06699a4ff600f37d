package nfs

import "github.com/pinspot/pinspot/ids/internal/app"

// A layout is how to pass over the arguments or the results of an operation, which do not say how long they are.
// Each item is a number of bytes, or one of the kinds below.
type layout []int

const (
	opaque = -1 - iota
	words  // an array of them, such as a bitmap

	locker     // a new owner of a lock, or a known one
	delegation // what an OPEN has granted
	entries    // of a directory
)

var attributes = layout{words, opaque}

const changeSize = 20 // what has become of a directory

// argumentLayouts lacks those that set up sessions and layouts, after which nothing is read or written.
var argumentLayouts = map[uint32]layout{
	3: {4}, 7: {8}, 8: {16}, 9: {words}, 11: {opaque}, 12: {24, locker}, 13: {28, opaque}, 14: {40}, 17: attributes,
	19: {4}, 20: {20}, 21: {28}, 26: {24, words}, 27: {}, 29: {opaque, opaque}, 30: {8}, 33: {opaque},
	34: {16, words, opaque}, 35: {8, opaque, 4, opaque, opaque, 4}, 36: {16}, 37: attributes, 39: {8, opaque},

	41: {24}, 44: {16}, 45: {16}, 46: {4, words, 24, words, words}, 47: {24, words}, 50: {56}, 52: {4}, 53: {32}, 57: {8}, 58: {4},

	59: {32}, 62: {32}, 63: {32, words}, 66: {16}, 67: {16}, 69: {28}, 71: {56},
	72: {opaque}, 73: {4, opaque, opaque}, 74: {12}, 75: {opaque},
}

var resultLayouts = map[uint32]layout{
	3: {8}, close4: {16}, commit4: {8}, create4: {changeSize, words}, 7: {}, 8: {}, 9: attributes, getFH: {opaque},
	11: {changeSize}, 12: {16}, 13: {}, 14: {16}, lookUp4: {}, lookUpUp: {}, 17: {},
	open4: {16 + changeSize + 4, words, delegation}, 19: {}, 20: {16}, 21: {16}, putFH: {}, putPublic: {}, putRoot: {},
	read4: {4, opaque}, 26: {8, entries}, 27: {opaque}, remove4: {changeSize}, 29: {2 * changeSize}, 30: {},
	restoreFH: {}, saveFH: {}, 34: {words}, 35: {16}, 36: {}, 37: {}, write4: {16}, 39: {},

	41: {24}, 44: {}, 45: {}, 53: {36}, 57: {}, 58: {},

	59: {}, 62: {}, 63: {words}, 66: {}, 69: {12}, 71: {}, 72: {opaque}, 73: {changeSize}, 75: {changeSize},
}

// skip passes over an operation, and reports whether it could. Of a call, it counts one that hides others.
func (m *message) skip(s *app.Session, layouts map[uint32]layout, number uint32) bool {
	l, isKnown := layouts[number]
	if !isKnown && m.OK() && (m.Dir == app.ToClient || !endsCompound(number)) {
		s.NoteUnparsed("nfs4 operation")
	}
	m.pass(l)
	return isKnown
}

// endsCompound reports whether clients put nothing of interest after an operation.
func endsCompound(number uint32) bool {
	const exchangeID, createSession, layoutCommit, layoutReturn, testStateID = 42, 43, 49, 51, 55
	switch number {
	case exchangeID, createSession, layoutCommit, layoutReturn, testStateID:
		return true
	}
	return false
}

func (x *xdr) pass(l layout) {
	for _, item := range l {
		switch item {
		case opaque:
			x.opaque()
		case words:
			x.Skip(4 * x.count())
		case locker:
			if x.flag() {
				x.pass(layout{32, opaque})
			} else {
				x.Skip(20)
			}
		case delegation:
			x.passDelegation()
		case entries:
			for x.flag() {
				x.pass(layout{8, opaque, words, opaque})
			}
			x.Skip(4)
		default:
			x.Skip(item)
		}
	}
}

func (x *xdr) passDelegation() {
	const toRead, toWrite, refused, toReadWithTimes, toWriteWithTimes = 1, 2, 3, 4, 5
	const contention, noResources = 1, 2
	switch x.Uint32() {
	case toRead, toReadWithTimes:
		x.pass(layout{stateSize + 16, opaque})
	case toWrite, toWriteWithTimes:
		x.pass(layout{stateSize + 28, opaque})
	case refused:
		if why := x.Uint32(); why == contention || why == noResources {
			x.Skip(4)
		}
	}
}
