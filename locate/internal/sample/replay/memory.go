package replay

import (
	"bytes"

	"github.com/pinspot/pinspot/locate/internal/binary/x86"
	"github.com/pinspot/pinspot/locate/internal/sample/space"
)

const (
	// A replay reads memory in pieces, since it often needs one word of a page.
	pieceSize = 512
	maxPieces = 4096
)

// memory is a private copy of what a replay has read or written. The stack is as it was at the
// sample, and the rest as it is now. The zero value knows nothing.
type memory struct {
	space  *space.Space
	pieces map[uint64]*piece
}

type piece struct {
	bytes  [pieceSize]byte
	doubts [pieceSize]doubt
}

func newMemory(s *space.Space, stack *space.Stack, redZone uint64) memory {
	m := memory{s, map[uint64]*piece{}}
	for addr, data := stack.Memory.Start, stack.Memory.Data; len(data) > 0; {
		p := m.pieceAt(addr)
		at := addr % pieceSize
		n := copy(p.bytes[at:], data)
		clear(p.doubts[at:][:n])
		addr += uint64(n)
		data = data[n:]
	}
	if !isStillActive(s, stack) {
		m.forget(stack.Memory.Start-redZone, redZone)
	}
	return m
}

// isStillActive reports whether the sampled call is on the stack now. Only then is the red zone,
// which a sample does not copy, worth reading.
func isStillActive(s *space.Space, stack *space.Stack) bool {
	if len(stack.Frames) < 2 {
		return false
	}
	slot := stack.Frames[1].Registers.General[x86.RSP] - 8
	var now [8]byte
	at := slot - stack.Memory.Start
	return at < uint64(len(stack.Memory.Data)) && s.Read(slot, now[:]) == len(now) && bytes.HasPrefix(stack.Memory.Data[at:], now[:])
}

func (m *memory) pieceAt(addr uint64) *piece {
	start := addr &^ (pieceSize - 1)
	p := m.pieces[start]
	if p == nil && m.pieces != nil && len(m.pieces) < maxPieces {
		p = &piece{}
		for i := m.space.Read(start, p.bytes[:]); i < pieceSize; i++ {
			p.doubts[i] = unknown
		}
		m.pieces[start] = p
	}
	return p
}

func (m *memory) load(addr uint64, size int) (v value) {
	var p *piece
	for i := range uint64(size) {
		at := (addr + i) % pieceSize
		if i == 0 || at == 0 {
			p = m.pieceAt(addr + i)
		}
		if p == nil {
			return anything
		}
		v = value{v.bits | uint64(p.bytes[at])<<(8*i), max(v.doubt, p.doubts[at])}
	}
	return v
}

func (m *memory) store(addr uint64, size int, v value) {
	var p *piece
	for i := range uint64(size) {
		at := (addr + i) % pieceSize
		if i == 0 || at == 0 {
			p = m.pieceAt(addr + i)
		}
		if p != nil {
			p.bytes[at] = byte(v.bits >> (8 * i))
			p.doubts[at] = v.doubt
		}
	}
}

// forget makes memory unknown, up to a size that no table of pointers or counters is filled with.
func (m *memory) forget(addr, size uint64) {
	const maxForgotten = 4096
	m.store(addr, int(min(size, maxForgotten)), anything)
}
