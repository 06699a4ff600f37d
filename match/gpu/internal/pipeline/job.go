package pipeline

import (
	"sync"

	"github.com/pinspot/pinspot/match/gpu/internal/cuda"
	"github.com/pinspot/pinspot/match/gpu/internal/kernels"
)

// textAlignment suits both the copy engine and the kernels' loads. It divides a page.
const textAlignment = 256

// maxLeadIn is the most text that a job carries ahead of its own: a key's length, and alignment.
const maxLeadIn = kernels.KeyLength + textAlignment

// A job is a run of consecutive buffers, laid end to end as one text. The first may have begun in
// an earlier job and the last may go on in a later one; a match belongs to the job that holds its key's
// last byte. The kernels know nothing of buffers: the host drops matches that span two.
type job struct {
	buffers [][]byte // all those of the scan
	first   int      // the index of the job's first buffer
	origin  int      // the offset in that buffer of the text's first byte; negative for padding
	after   int      // where the job's own bytes begin in the text
	ends    []int    // where each buffer's piece ends in the text
	direct  bool     // the text is in the caller's pinned memory, and needs no staging
}

// A window is the matches whose keys end in the text after one offset and up to another.
type window struct{ after, end int }

func (w window) size() int { return w.end - w.after }

// base returns where a kernel has to begin reading for the window.
func (w window) base() int { return max(0, w.after-kernels.KeyLength) &^ (textAlignment - 1) }

func (j *job) size() int     { return j.ends[len(j.ends)-1] }
func (j *job) whole() window { return window{j.after, j.size()} }

// start returns the offset in the text at which a piece's whole buffer would begin.
func (j *job) start(piece int) int {
	if piece == 0 {
		return -j.origin
	}
	return j.ends[piece-1]
}

// address returns where the text of a direct job lies.
func (j *job) address() uintptr { return cuda.Address(j.buffers[j.first]) + uintptr(j.origin) }

// gather copies the text of a job that is not direct.
func (j *job) gather(text []byte) {
	at := copy(text[:j.ends[0]], j.buffers[j.first][j.origin:])
	for piece := 1; piece < len(j.ends); piece++ {
		at += copy(text[at:j.ends[piece]], j.buffers[j.first+piece])
	}
}

// A cursor deals a scan's buffers out as jobs. It is safe for concurrent use.
type cursor struct {
	pool    *Pool
	buffers [][]byte

	mu             sync.Mutex
	buffer, offset int // the first byte not yet dealt
	left           int // bytes
}

// next fills in j with at most reach bytes of its own, or returns false at the end.
func (c *cursor) next(j *job, reach int) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.left == 0 {
		return false
	}
	for c.offset == len(c.buffers[c.buffer]) {
		c.buffer, c.offset = c.buffer+1, 0
	}

	*j = job{buffers: c.buffers, first: c.buffer, origin: max(0, c.offset-kernels.KeyLength), ends: j.ends[:0]}
	size := min(reach, c.pool.sizes.Job)
	if j.direct = c.isDirect(c.buffer, c.offset, size); j.direct {
		j.origin -= int(j.address() % textAlignment) // stays on a pinned page
		size = c.lengthen(size, reach)
	}
	j.after = c.offset - j.origin
	for end, limit := j.after, j.after+size; ; c.buffer, c.offset = c.buffer+1, 0 {
		taken := min(len(c.buffers[c.buffer])-c.offset, limit-end)
		c.offset, c.left, end = c.offset+taken, c.left-taken, end+taken
		j.ends = append(j.ends, end)
		if j.direct || end == limit || c.left == 0 || c.isDirect(c.buffer+1, 0, size) {
			return true
		}
	}
}

// lengthen returns the size of a direct job. Jobs shrink towards the end of a scan, since no copy
// hides the last kernel.
func (c *cursor) lengthen(size, reach int) int {
	const jobsToCome = 4 // for each card
	long := min(reach, c.left/(jobsToCome*len(c.pool.cards)))
	if long > size && c.isDirect(c.buffer, c.offset, long) {
		return long
	}
	return size
}

// isDirect reports whether a job that begins at an offset in a buffer can be read where it lies.
func (c *cursor) isDirect(buffer, offset, size int) bool {
	data := c.buffers[buffer]
	return len(data)-offset >= c.pool.sizes.MinDirect &&
		c.pool.pins.hold(data[max(0, offset-kernels.KeyLength):min(len(data), offset+size)])
}
