package tracer

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/process/layout"
	"github.com/pinspot/pinspot/locate/internal/trace/record"
	"github.com/pinspot/pinspot/locate/internal/trace/translate"
)

const (
	pageSize = 4096
	// stackReach is how far below its present end the main stack is taken to grow.
	stackReach = 64 << 20

	// Each graph of generated code adds to the tree, so there are limits: past the first, such code
	// counts for its caller, and past the second, a page keeps the loops that it last had.
	maxGeneratedGraphs = 50_000
	maxRewritesOfPage  = 64
)

// A space is the memory that some threads share, with its translations.
type space struct {
	id      int
	tracer  *tracer
	threads map[*thread]bool

	memory    *os.File
	layout    *layout.Layout
	heapStart uint64
	generated *generatedCode

	arena []byte
	base  uint64
	cache *translate.Cache

	mutex       sync.Mutex // the reader of the trace frees buffers
	freeBuffers []int
	usedBuffers int
}

type generatedCode struct {
	controlflow.Unbounded
	known    map[*controlflow.Graph]bool
	rewrites map[uint64]int // by page
}

// createSpace gives a thread that has just been forked from parent, or else has just executed a
// program, an empty cache of its own.
func (t *tracer) createSpace(th *thread, parent *space, needsFilter bool) (err error) {
	s := &space{tracer: t, threads: map[*thread]bool{}}
	if s.memory, err = os.OpenFile(fmt.Sprintf("/proc/%d/mem", th.tid), os.O_RDWR, 0); err != nil {
		return err
	}
	if parent != nil {
		s.layout, s.heapStart, s.generated, s.base = parent.layout, parent.heapStart, parent.generated, parent.base
	} else {
		s.layout, s.generated = &layout.Layout{}, &generatedCode{known: map[*controlflow.Graph]bool{}, rewrites: map[uint64]int{}}
		err = s.readLayout(th.tid)
	}
	if err == nil {
		err = t.inject(th, s.memory, func(in *injector) (err error) {
			if s.arena, s.base, err = in.shareArena(s.base); err == nil && needsFilter {
				err = in.installFilter()
			}
			return err
		})
	}
	if err != nil {
		s.close()
		return err
	}

	t.lastSpace++
	s.id, s.cache = t.lastSpace, translate.New(s.arena, s.base, s, t.CodeSize)
	s.cache.BeforeReuse = func() {
		for th := range s.threads {
			t.publish(th, record.Event{}, nil)
		}
	}
	s.join(th)
	return nil
}

func (s *space) join(th *thread) { th.space, s.threads[th] = s, true }

func (s *space) close() {
	// Nothing was written that could be lost.
	_, _ = unix.Munmap(s.arena), s.memory.Close()
}

func (s *space) freeBuffer() (int, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if last := len(s.freeBuffers) - 1; last >= 0 {
		index := s.freeBuffers[last]
		s.freeBuffers = s.freeBuffers[:last]
		return index, nil
	}
	if s.usedBuffers == translate.Buffers {
		return 0, errors.New("its process has more than 4,096 threads")
	}
	s.usedBuffers++
	return s.usedBuffers - 1, nil
}

func (s *space) releaser(index int) func() {
	return func() {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.freeBuffers = append(s.freeBuffers, index)
	}
}

// readLayout adds what the kernel lists, which covers what was mapped without a call that we follow.
func (s *space) readLayout(tid int) error {
	proc := fmt.Sprintf("/proc/%d/", tid)
	text, err := os.ReadFile(proc + "maps")
	if err != nil {
		return err
	}
	regions, err := layout.ParseMaps(string(text))
	program, _ := os.Readlink(proc + "exe")
	var previousEnd uint64
	for _, region := range regions {
		if region.Name == layout.Stack {
			region.Start = max(previousEnd, region.End-max(region.Size(), stackReach))
		}
		previousEnd = region.End
		if known := s.layout.RegionAt(region.Start); known == nil || known.End < region.End || !sameUse(known, &region) {
			s.layout = s.layout.WithRegion(region)
		}
		if region.Name == layout.Name(program) {
			s.addImage(&region, proc+"exe")
		} else {
			s.addImage(&region, proc+"root"+region.Name)
		}
	}
	return err
}

func sameUse(a, b *layout.Region) bool {
	return a.Name == b.Name && (a.Protection^b.Protection)&(layout.Writable|layout.Executable) == 0
}

// addImage notes the ELF file at path, if the region holds its code.
func (s *space) addImage(region *layout.Region, path string) {
	if region.Protection&layout.Executable == 0 || s.imageOf(region, region.Start) != nil {
		return
	}
	var program *controlflow.Program
	if region.IsFile() {
		program = s.tracer.Files.Open(path, region.Name)
	} else if region.Name == object.VDSO {
		program = s.tracer.Files.VDSO(func() []byte { return s.Read(region.Range) })
	}
	if program != nil {
		s.layout = s.layout.WithImage(program, region)
	}
}

func (s *space) imageOf(region *layout.Region, addr uint64) *layout.Image {
	if image := s.layout.ImageAt(addr); image != nil && image.Program.File.Path == region.Name {
		return image
	}
	return nil
}

// Read implements translate.Source.
func (s *space) Read(span object.Range) []byte {
	data := make([]byte, span.Size())
	n, _ := s.memory.ReadAt(data, int64(span.Start)) // it ends early where the memory does
	return data[:n]
}

func (s *space) executableAt(addr uint64) *layout.Region {
	if region := s.layout.RegionAt(addr); region != nil && region.Protection&layout.Executable != 0 {
		return region
	}
	return nil
}

// CodeAt implements translate.Source.
func (s *space) CodeAt(addr uint64) (translate.Code, bool) {
	region := s.executableAt(addr)
	for th := range s.threads {
		if region != nil {
			break
		}
		_ = s.readLayout(th.tid) // a thread that has ended shows nothing, but another may
		region = s.executableAt(addr)
	}
	if region == nil {
		return translate.Code{}, false
	}
	code := translate.Code{Range: region.Range, IsMutable: region.Shared || region.Protection&layout.Writable != 0}
	if image := s.imageOf(region, addr); image == nil {
		code.Graph = s.generatedGraph(addr, region.Range)
	} else {
		code.File, code.Bias = image.Program.File, image.Bias
		if s.tracer.Libraries || !object.IsSystemLibrary(region.Name) {
			code.Graph = image.Program.GraphAt(addr - image.Bias)
		}
	}
	return code, true
}

func (s *space) generatedGraph(addr uint64, bounds object.Range) *controlflow.Graph {
	t, g := s.tracer, s.generated
	if t.generatedGraphs == maxGeneratedGraphs {
		t.warn("past 50,000 functions, generated code counts for its caller")
		return nil
	}
	isCurrent := func(block *controlflow.Block) bool {
		return bytes.Equal(block.Code, s.Read(object.Range{Start: block.Start, End: block.End()}))
	}
	graph := g.GraphAt(addr, bounds, s.Read)
	if page := addr / pageSize; g.known[graph] && g.rewrites[page] < maxRewritesOfPage && !isCurrent(graph.BlockAt(addr)) {
		g.rewrites[page]++
		g.Forget(addr, isCurrent)
		graph = g.GraphAt(addr, bounds, s.Read)
	}
	if graph != nil && !g.known[graph] {
		g.known[graph] = true
		t.generatedGraphs++
	}
	return graph
}
