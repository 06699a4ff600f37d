package packet

import (
	"bytes"
	"container/list"
	"slices"
	"sort"

	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/setting"
)

const (
	fragmentCost = 64  // bookkeeping, counted against the memory bound
	datagramCost = 384 // likewise
)

type fragment struct {
	offset int
	data   []byte
}

func (f fragment) end() int { return f.offset + len(f.data) }

type datagramKey struct {
	Tuple
	id uint32
}

type datagram struct {
	key     datagramKey
	started int64
	header  []byte     // from the first fragment
	pieces  []fragment // by offset, then by arrival
	size    int        // 0 until the last fragment is seen
	covered int        // bytes from the start without a hole
	memory  int
}

// A Defragmenter holds incomplete datagrams, oldest first.
type Defragmenter struct {
	Settings setting.Values

	byKey  map[datagramKey]*list.Element
	byAge  list.List
	memory int
}

// Forget drops all datagrams, for when time starts afresh.
func (f *Defragmenter) Forget() { *f = Defragmenter{Settings: f.Settings} }

// add keeps a copy of a piece, unless its datagram has too many.
func (f *Defragmenter) add(g *datagram, piece fragment, more bool, hits *limit.Hits) (taken bool) {
	if len(g.pieces) == limit.MaxFragments {
		hits[limit.Fragments]++
		return false
	}
	if !more && g.size == 0 {
		g.size = piece.end()
	}
	piece.data = bytes.Clone(piece.data)
	g.insert(piece)
	g.memory += len(piece.data) + fragmentCost
	f.memory += len(piece.data) + fragmentCost
	return true
}

// find returns the datagram of a fragment, started if need be.
func (f *Defragmenter) find(p *Packet, id uint32, hits *limit.Hits) *datagram {
	f.expire(p.Frame.Clock, hits)
	key := datagramKey{p.Tuple, id}
	if element := f.byKey[key]; element != nil {
		return element.Value.(*datagram)
	}
	if f.byKey == nil {
		f.byKey = map[datagramKey]*list.Element{}
	}
	g := &datagram{key: key, started: p.Frame.Clock, memory: datagramCost}
	f.byKey[key] = f.byAge.PushBack(g)
	f.memory += datagramCost
	return g
}

func (f *Defragmenter) expire(now int64, hits *limit.Hits) {
	for f.byAge.Len() > 0 {
		oldest := f.byAge.Front().Value.(*datagram)
		if f.memory > f.Settings.Int(setting.FragmentMemory) {
			hits[limit.Fragments]++
		} else if now-oldest.started <= f.Settings.Nanoseconds(setting.FragmentTimeout) {
			return
		}
		f.remove(oldest)
	}
}

func (f *Defragmenter) remove(g *datagram) {
	f.byAge.Remove(f.byKey[g.key])
	delete(f.byKey, g.key)
	f.memory -= g.memory
}

func (g *datagram) insert(piece fragment) {
	at := sort.Search(len(g.pieces), func(i int) bool { return g.pieces[i].offset > piece.offset })
	g.pieces = slices.Insert(g.pieces, at, piece)
	for _, next := range g.pieces[at:] {
		if next.offset > g.covered {
			break
		}
		g.covered = max(g.covered, next.end())
	}
}

func (g *datagram) isComplete() bool { return g.size > 0 && g.covered >= g.size }

func (g *datagram) overlaps(piece fragment) bool {
	return slices.ContainsFunc(g.pieces, func(held fragment) bool {
		return len(held.data) > 0 && held.offset < piece.end() && piece.offset < held.end()
	})
}

// assemble joins the header and the pieces. Where they overlap, the one that starts first wins, and then the one
// that came first, as on BSD.
func (g *datagram) assemble() []byte {
	whole := append(make([]byte, 0, len(g.header)+g.covered), g.header...)
	for _, piece := range g.pieces {
		if have := len(whole) - len(g.header); piece.offset <= have && have < piece.end() {
			whole = append(whole, piece.data[have-piece.offset:]...)
		}
	}
	return whole[:len(g.header)+g.size]
}
