// Package kernels holds the CUDA kernels, as source and as PTX, and the Go side of their calling
// convention. Each struct and constant here mirrors one in the sources, where it is explained.
package kernels

import (
	_ "embed"
	"structs"
	"unsafe"

	"github.com/pinspot/pinspot/match/gpu/internal/cuda"
)

//go:generate go run ./generate -nvrtc ../../../../.tools/nvrtc/lib automaton.cu filter.cu publish.cu screen.cu

// Each kernel is a module of its own, since the driver compiles all of a module when it is loaded.
var (
	//go:embed automaton.ptx
	AutomatonPTX string
	//go:embed filter.ptx
	FilterPTX string
	//go:embed publish.ptx
	PublishPTX string
)

// From common.cuh.
const (
	KeyLength  = 64
	IgnoreCase = 1 << 31
)

// Record is a match of a key.
type Record struct {
	_            structs.HostLayout
	End, Pattern uint32
}

// Status is how a job ended.
type Status struct {
	_                           structs.HostLayout
	Records, Rounds, Unverified uint64
}

// Job is the first parameter of every kernel.
type Job struct {
	_                           structs.HostLayout
	Text, Keys, Status, Records cuda.Pointer
	Capacity, After, Size       uint32
}

// Publish is the second parameter of the publish kernel.
type Publish struct {
	_               structs.HostLayout
	Status, Records cuda.Pointer
	Capacity        uint32
}

// Shape returns the size of a launch.
func (*Publish) Shape() cuda.Shape { return cuda.Shape{Blocks: 1, Threads: 256} }

// Automaton is the second parameter of the automaton kernel.
type Automaton struct {
	_                       structs.HostLayout
	Rows, Outputs, ClassOf  cuda.Pointer
	Classes, Overlap, Chunk uint32
}

// Shape returns the size of a launch over size bytes of text.
func (a *Automaton) Shape(size int) cuda.Shape {
	const threads, classBytes = 256, 256
	tile := threads * int(a.Chunk)
	return cuda.Shape{Blocks: (size + tile - 1) / tile, Threads: threads, SharedBytes: classBytes + KeyLength + tile}
}

// From filter.cu.
const (
	MaxTiers    = 4
	OffsetBits  = 6
	TierBits    = 2
	BitMixer    = 0x2c1b3c6d
	BucketMixer = 0x297a2d39

	filterThreads = 1024
	filterTile    = filterThreads * 64
	// FilterScratch is the shared memory that the filter needs besides its Bloom filter.
	FilterScratch = filterThreads*2*4 + MaxTiers*int(unsafe.Sizeof(Tier{}))
)

// Tier is how the filter probes for the keys of one range of lengths.
type Tier struct {
	_                        structs.HostLayout
	Bloom                    cuda.Pointer
	Shift, Stride, Low, High uint32
}

// Filter is the second parameter of the filter kernel.
type Filter struct {
	_                                                 structs.HostLayout
	Tiers                                             [MaxTiers]Tier
	SharedBloom, Buckets, Entries                     cuda.Pointer
	TierCount, SharedWords, BucketShift, Fold, Budget uint32
}

// Shape returns the size of a launch over size bytes of text. A block fills a multiprocessor and
// stays there, so that it loads the Bloom filter once.
func (f *Filter) Shape(size, multiprocessors int) cuda.Shape {
	return cuda.Shape{
		Blocks:      min((size+filterTile-1)/filterTile, multiprocessors),
		Threads:     filterThreads,
		SharedBytes: 4*int(f.SharedWords) + FilterScratch,
	}
}
