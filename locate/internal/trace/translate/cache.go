package translate

import (
	"bytes"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
	"github.com/pinspot/pinspot/locate/internal/trace/record"
)

const (
	// lookAhead is how many blocks are translated at once. A stop of the thread costs as much as
	// translating dozens that never run.
	lookAhead = 32
	// reserve is more than the translation of lookAhead blocks can take.
	reserve = 1 << 20
)

// Cache holds the translations of one address space. Other threads may run them while it adds
// more, but its methods are not safe for concurrent use.
type Cache struct {
	// BeforeReuse is called when code space has run out, and must take every thread's records:
	// afterwards the table no longer has the oldest blocks.
	BeforeReuse func()

	arena    []byte
	base     uint64 // of the arena in the process
	source   Source
	routines routines
	emitter  emitter
	reader   reader

	// Code fills one half, and then starts afresh in the other. By the time that the first is
	// needed again, threads have long since left it.
	halfSize  int
	half      int
	next      int
	fragments [2][]fragment // in order of offset

	table   record.Table
	firstID uint64 // of the present half
	targets map[uint64]*target
	byPage  map[uint64][]*block
}

// A block is a run of instructions and its translation.
type block struct {
	record.Block
	id          uint64
	entry, gate int
	isMutable   bool
	isRetired   bool
	prefixes    map[int]uint64 // by number of instructions, the headers for runs that were cut short
}

// A fragment is a piece of translated code: a block, or else a stub or landing for an address.
type fragment struct {
	at        int32
	isLanding bool
	block     *block
	addr      uint64
}

// A target is an address that translated code jumps to.
type target struct {
	block      *block // the latest translation
	stub       int32
	hasLanding bool
	jumps      []jump
}

type jump struct {
	at   int    // of the displacement
	from *block // nil for a landing
}

func (t *target) isTranslated() bool { return t.block != nil && !t.block.isRetired }

// New returns an empty cache in a zeroed arena, which the process has mapped at base. A codeSize
// of 0 gives translated code all the room that there is.
func New(arena []byte, base uint64, source Source, codeSize int) *Cache {
	c := &Cache{arena: arena, base: base, source: source, halfSize: maxHalfSize, next: codeAt}
	if codeSize != 0 {
		c.halfSize = min(reserve+codeSize, maxHalfSize)
	}
	c.targets, c.byPage = map[uint64]*target{}, map[uint64][]*block{}
	c.reader = reader{source: source, pages: map[uint64][]byte{}}
	c.emitter.routines = &c.routines
	c.emitter.reset(routinesAt, 0)
	c.emitter.sharedRoutines()
	copy(arena[routinesAt:], c.emitter.code)
	return c
}

// Table returns the blocks that records may name. Later translations do not change it.
func (c *Cache) Table() record.Table { return c.table }

// Enter returns the address of the translation of the code at addr, making one if need be. With
// isIndirect, indirect jumps will find it from now on.
func (c *Cache) Enter(addr uint64, isIndirect bool) (uint64, error) {
	if c.next+reserve > codeAt+c.half*maxHalfSize+c.halfSize {
		c.changeHalves()
	}
	t := c.target(addr)
	if b := t.block; t.isTranslated() && b.isMutable && !bytes.Equal(b.Code, c.source.Read(b.span())) {
		c.retire(b)
	}
	if !t.isTranslated() {
		if err := c.translateFrom(addr); err != nil {
			return 0, err
		}
	}
	if isIndirect {
		c.addLanding(addr)
	}
	return c.base + uint64(t.block.entry), nil
}

func (b *block) span() object.Range { return object.Range{Start: b.Start, End: b.End} }

func (c *Cache) target(addr uint64) *target {
	t := c.targets[addr]
	if t == nil {
		t = &target{}
		c.targets[addr] = t
	}
	return t
}

// translateFrom translates the block at addr, and those of its function that it soon leads to.
func (c *Cache) translateFrom(addr uint64) error {
	code, ok := c.source.CodeAt(addr)
	if !ok {
		return ErrNoCode
	}
	r := &c.reader
	r.Code = code
	clear(r.pages)

	var blocks []*block
	var links [][]link
	var returnSites []uint64
	for queue := []uint64{addr}; len(queue) > 0 && len(blocks) < lookAhead; queue = queue[1:] {
		if len(blocks) > 0 && (c.target(queue[0]).isTranslated() || !r.isNear(queue[0], addr)) {
			continue
		}
		b, err := r.read(queue[0])
		if err != nil && len(blocks) == 0 {
			return err
		} else if err != nil {
			continue
		}
		c.addBlock(b, r.insts)
		blocks, links = append(blocks, b), append(links, slices.Clone(c.emitter.links))
		for _, link := range c.emitter.links {
			queue = append(queue, link.to)
		}
		if b.Ending == record.Calls || r.insts[len(r.insts)-1].Flow == x86.Syscall {
			queue, returnSites = append(queue, b.End), append(returnSites, b.End)
		}
	}

	// Running threads may enter the new blocks only once all their jumps lead somewhere.
	for i, b := range blocks {
		for _, link := range links[i] {
			c.connect(link, b)
		}
	}
	for _, site := range returnSites {
		c.addLanding(site)
	}
	for _, b := range blocks {
		t := c.targets[b.Start]
		t.jumps = slices.DeleteFunc(t.jumps, func(j jump) bool { return j.from != nil && j.from.isRetired })
		for _, j := range t.jumps {
			c.patch(j.at, b.entry)
		}
	}
	return nil
}

func (c *Cache) addBlock(b *block, insts []x86.Inst) {
	b.id = c.addToTable(&b.Block)
	c.emitter.reset(c.next, 0)
	b.entry, b.gate = c.emitter.block(b, insts)
	b.SetOps(slices.Clone(c.emitter.ops))
	for i := range insts {
		if isAmidRun(insts, i) {
			b.Unlogged++
		}
	}
	for _, exit := range c.emitter.sideExits {
		c.addToTable(b.part(exit.state))
	}
	c.place(fragment{block: b})
	c.target(b.Start).block = b
	for page := b.Start / pageSize; page <= (b.End-1)/pageSize; page++ {
		c.byPage[page] = append(c.byPage[page], b)
	}
}

func (c *Cache) addToTable(b *record.Block) (id uint64) {
	c.table.Blocks = append(c.table.Blocks, b)
	return c.table.First + uint64(len(c.table.Blocks)) - 1
}

// place copies what was just emitted into the arena.
func (c *Cache) place(f fragment) {
	f.at = int32(c.next)
	c.fragments[c.half] = append(c.fragments[c.half], f)
	c.next += copy(c.arena[c.next:], c.emitter.code)
}

// connect makes a jump lead to its target's translation, now and whenever there is a new one.
func (c *Cache) connect(l link, from *block) {
	t := c.target(l.to)
	t.jumps = append(t.jumps, jump{l.at, from})
	if t.isTranslated() {
		c.patch(l.at, t.block.entry)
		return
	}
	if t.stub == 0 {
		t.stub = int32(c.next)
		c.emitter.reset(c.next, 0)
		c.emitter.stub(l.to)
		c.place(fragment{addr: l.to})
	}
	c.patch(l.at, int(t.stub))
}

func (c *Cache) addLanding(addr uint64) {
	t := c.target(addr)
	if t.hasLanding {
		return
	}
	t.hasLanding = true
	chain, at := c.word(4*int(uint16(addr))), c.next
	c.emitter.reset(at, 0)
	c.emitter.landing(addr, routinesAt+int(chain.Load()))
	c.place(fragment{addr: addr, isLanding: true})
	c.connect(c.emitter.links[0], nil)
	chain.Store(uint32(at - routinesAt))
}

func (c *Cache) word(at int) *atomic.Uint32 { return (*atomic.Uint32)(unsafe.Pointer(&c.arena[at])) }
func (c *Cache) patch(at, to int)           { c.word(at).Store(uint32(to - at - 4)) }

// retire makes a block trap as if the buffer were always full.
func (c *Cache) retire(b *block) {
	b.isRetired = true
	c.arena[b.gate] = jumpShort
}

// Invalidate drops the translations of the pages in a range.
func (c *Cache) Invalidate(span object.Range) {
	drop := func(page uint64) {
		for _, b := range c.byPage[page] {
			c.retire(b)
		}
		delete(c.byPage, page)
	}
	first, end := span.Start/pageSize, (span.End+pageSize-1)/pageSize
	if end-first < uint64(len(c.byPage)) {
		for page := first; page < end; page++ {
			drop(page)
		}
		return
	}
	for page := range c.byPage {
		if first <= page && page < end {
			drop(page)
		}
	}
}

func (c *Cache) changeHalves() {
	c.Invalidate(object.Range{End: 1 << 63})
	for at := 0; at < tableSize; at += 4 {
		c.word(at).Store(0)
	}
	clear(c.targets)
	c.BeforeReuse()
	c.table = record.Table{First: c.firstID, Blocks: slices.Clone(c.table.Blocks[c.firstID-c.table.First:])}
	c.firstID += uint64(len(c.table.Blocks))
	c.half ^= 1
	c.next, c.fragments[c.half] = codeAt+c.half*maxHalfSize, nil
}
