// Package memory lends byte buffers to the streams and transactions of one worker, so that traffic
// makes no garbage and what it holds can be bounded.
package memory

import "math/bits"

const (
	smallestClass = 6       // buffers hold a power of two, from 64 bytes
	maxIdle       = 4 << 20 // bytes kept for reuse in each class
)

// A Pool lends buffers.
//
// A buffer that is given back stays untouched until Recycle. So its owner can hand out slices of it
// and move on, and the slices are still good when the batch is scanned.
type Pool struct {
	Account *int // is charged the bytes that go out, and credited those that come back

	idle    [32][][]byte
	retired [][]byte
	waiting int // their bytes
}

// Get returns an empty buffer with room for size bytes.
func (p *Pool) Get(size int) []byte {
	class := max(bits.Len(uint(max(size, 1)-1)), smallestClass)
	*p.Account += 1 << class
	if n := len(p.idle[class]); n > 0 {
		buffer := p.idle[class][n-1]
		p.idle[class][n-1], p.idle[class] = nil, p.idle[class][:n-1]
		return buffer
	}
	return make([]byte, 0, 1<<class)
}

// Put gives back a buffer from Get, or does nothing with nil.
func (p *Pool) Put(buffer []byte) {
	if buffer != nil {
		*p.Account -= cap(buffer)
		p.waiting += cap(buffer)
		p.retired = append(p.retired, buffer[:0])
	}
}

// Waiting returns how many bytes the next Recycle will free.
func (p *Pool) Waiting() int { return p.waiting }

// Recycle ends the life of every slice of a buffer that was given back.
func (p *Pool) Recycle() {
	for _, buffer := range p.retired {
		class := bits.TrailingZeros(uint(cap(buffer)))
		if len(p.idle[class])<<class < maxIdle {
			p.idle[class] = append(p.idle[class], buffer)
		}
	}
	clear(p.retired)
	p.retired = p.retired[:0]
	p.waiting = 0
}
