package app

import "sync/atomic"

// HeadSize is how many of a file's first bytes a FileWish is shown, if the file has so many.
const HeadSize = 64

// A FileWish says which files to gather whole. All workers of a run share it.
type FileWish struct {
	Wants   func(head []byte) bool
	MaxSize int
	Held    atomic.Int64 // bytes of the files that are being gathered
}

// A Fate is what became of a wanted file.
type Fate uint8

// The fates.
const (
	Whole Fate = iota
	TooLarge
	Incomplete
	NoRoom
	NumFates
)

// A Download is a wanted file that has ended, in either direction.
type Download struct {
	Fate Fate
	Name string

	// Open returns the bytes of a file that was whole on the wire. Decompression may still end in
	// another fate, and is costly, so this is for another goroutine to call.
	Open func() ([]byte, Fate)
	Size int // on the wire
}
