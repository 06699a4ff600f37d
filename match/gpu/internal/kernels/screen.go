package kernels

import (
	_ "embed"
	"structs"

	"github.com/pinspot/pinspot/match/gpu/internal/cuda"
)

// ScreenPTX is the module of the screen kernel.
//
//go:embed screen.ptx
var ScreenPTX string

// From screen.cu.
const (
	PieceLength = 1024
	LongestGram = 8
	Shortened   = 1 << 31
	GramLow     = 0x9e3779b1
	GramHigh    = 0x85ebca77
	GramMixer   = 0x2c1b3c6d
	CaseBits    = 0x2020202020202020
	TallySize   = 16

	screenWarps = 8
	stagedBytes = 16 + KeyLength + PieceLength + KeyLength + 16
	recentHits  = 128
)

// Set is where the cells of one set of literals are.
type Set struct {
	_                             structs.HostLayout
	FirstCell, Shift, GramLengths uint32
}

// Cell is a word of a Bloom filter, and the first of the literals that are entered in it.
type Cell struct {
	_           structs.HostLayout
	Bits, First uint32
}

// Literal is bytes to be found within a window.
type Literal struct {
	_                  structs.HostLayout
	Hash, GramOffset   uint32
	Start, End         uint32
	Length, IgnoreCase uint32
	ID, _              uint32
	Bytes              [KeyLength]byte
}

// Screen is the second parameter of the screen kernel.
type Screen struct {
	_                     structs.HostLayout
	Sets, Cells, Literals cuda.Pointer
}

// Piece is the part of a buffer that one warp takes.
type Piece struct {
	_                       structs.HostLayout
	Buffer, Size, From, Set uint32
}

// Batch is the first parameter of the screen kernel.
type Batch struct {
	_                                  structs.HostLayout
	Text, Pieces, Hits, Outcome, Tally cuda.Pointer
	PieceCount, Capacity               uint32
}

// Shape returns the size of a launch.
func (b *Batch) Shape() cuda.Shape {
	const warp = 32
	return cuda.Shape{
		Blocks:      (int(b.PieceCount) + screenWarps - 1) / screenWarps,
		Threads:     screenWarps * warp,
		SharedBytes: screenWarps * (stagedBytes + 4*recentHits),
	}
}
