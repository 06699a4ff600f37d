package pipeline

import (
	"errors"
	"os"
	"slices"
	"sort"
	"sync"
	"unsafe"

	"github.com/pinspot/pinspot/match/gpu/internal/cuda"
	"github.com/pinspot/pinspot/match/internal/hugepage"
)

// Alloc returns memory that begins on a page and whose capacity ends on one, so that all of it can
// be pinned.
//
// Pinning Go's own memory is ten times faster than having the driver allocate, and the memory
// outlives a context that dies.
func Alloc(size int) []byte {
	page := os.Getpagesize()
	pages := (size + page - 1) / page
	return wholePages(hugepage.Make[byte]((pages + 1) * page))[: size : pages*page]
}

// wholePages returns the pages that lie entirely within a slice's capacity.
func wholePages(memory []byte) []byte {
	page := os.Getpagesize()
	skip := min(int(-cuda.Address(memory)%uintptr(page)), cap(memory))
	return memory[skip : skip+(cap(memory)-skip)/page*page]
}

// reinterpret views a slice's memory as another type. Cards are little-endian, as are their hosts.
func reinterpret[To, From any](s []From) []To {
	var from From
	var to To
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), uintptr(len(s))*unsafe.Sizeof(from)/unsafe.Sizeof(to))
}

// pins is the callers' memory that the cards may read in place.
type pins struct {
	mu      sync.RWMutex
	regions []region // by address
}

type region struct {
	pages []byte // which this keeps alive
	card  *card  // whose context pinned them
}

// after returns the index of the first region that begins beyond an address.
func (p *pins) after(address uintptr) int {
	return sort.Search(len(p.regions), func(i int) bool { return cuda.Address(p.regions[i].pages) > address })
}

func (p *pins) add(c *card, memory []byte) error {
	pages := wholePages(memory)
	if len(pages) == 0 || p.hold(pages) {
		return nil
	}
	if err := c.Pin(pages); err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.regions = slices.Insert(p.regions, p.after(cuda.Address(pages)), region{pages, c})
	return nil
}

// hold reports whether all of data lies in one region.
func (p *pins) hold(data []byte) bool {
	p.mu.RLock()
	defer p.mu.RUnlock()
	begin := cuda.Address(data)
	i := p.after(begin)
	if i == 0 {
		return false
	}
	pages := p.regions[i-1].pages
	return begin+uintptr(len(data)) <= cuda.Address(pages)+uintptr(len(pages))
}

func (p *pins) close() error {
	var err error
	for _, r := range p.regions {
		err = errors.Join(err, r.card.unlessFailed(r.card.Unpin(r.pages)))
	}
	p.regions = nil
	return err
}
