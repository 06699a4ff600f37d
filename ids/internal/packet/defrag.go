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
	key      datagramKey
	started  int64
	header   []byte // of the first fragment
	protocol Protocol
	pieces   []fragment // by offset, then by arrival
	size     int        // 0 until the last fragment is seen
	covered  int        // bytes from the start without a hole
	memory   int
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

// add keeps a copy of the piece that p carries, and returns its datagram if that is now complete.
func (f *Defragmenter) add(p *Packet, id uint32, piece fragment, more bool, hits *limit.Hits) *datagram {
	f.expire(p.Frame.Clock, hits)
	g := f.find(p, id)
	if len(g.pieces) == limit.MaxFragments {
		hits[limit.Fragments]++
		return nil
	}
	if piece.offset == 0 && g.header == nil {
		g.header, g.protocol = bytes.Clone(p.Network), p.Protocol
	}
	if !more && g.size == 0 {
		g.size = piece.end()
	}
	piece.data = bytes.Clone(piece.data)
	g.insert(piece)
	g.memory += len(piece.data) + fragmentCost
	f.memory += len(piece.data) + fragmentCost
	if g.size == 0 || g.covered < g.size {
		return nil
	}
	f.remove(g)
	return g
}

func (f *Defragmenter) find(p *Packet, id uint32) *datagram {
	key := datagramKey{p.Tuple, id}
	if p.IsIPv6() {
		key.Protocol = fragmentHeader // only the first fragment's next header counts
	}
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

// assemble joins the pieces. Where they overlap, the one that starts first wins, and then the one
// that came first, as on BSD.
func (g *datagram) assemble() []byte {
	data := make([]byte, 0, g.covered)
	for _, piece := range g.pieces {
		if piece.offset <= len(data) && len(data) < piece.end() {
			data = append(data, piece.data[len(data)-piece.offset:]...)
		}
	}
	return data[:g.size]
}
