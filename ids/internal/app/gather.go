package app

import (
	"io"
	"iter"
	"path"
	"sync/atomic"

	"github.com/pinspot/pinspot/ids/internal/limit"
)

// HeadSize is how many of a file's first bytes a FileFilter is shown, if the file has so many.
const HeadSize = 64

// A FileFilter says which files to gather whole for the hook. All workers of a run share it.
type FileFilter struct {
	Wants   func(head []byte) bool
	MaxSize int

	held atomic.Int64 // bytes of the files that are being gathered
}

func (filter *FileFilter) wants(data []byte) bool {
	return len(data) > 0 && filter.Wants(data[:min(len(data), HeadSize)])
}

// An Outcome is what became of a wanted file.
type Outcome uint8

// The outcomes.
const (
	Whole Outcome = iota
	TooLarge
	Incomplete
	NoRoom
	NumOutcomes
)

// encodedHeadSize leaves room for a decoder's header and first tables.
const encodedHeadSize = 4096

// A gatherer holds all of a file as it is on the wire, for as long as the hook may want it.
type gatherer struct {
	filter  *FileFilter // nil if the file is not wanted
	data    []byte
	judged  bool
	outcome Outcome
}

func (g *gatherer) isGathering() bool { return g.filter != nil && g.outcome == Whole }

func (g *gatherer) write(info *FileInfo, piece []byte) {
	if !g.isGathering() {
		return
	}
	g.data = append(g.data, piece...)
	held := g.filter.held.Add(int64(len(piece)))

	hasHead := len(g.data) >= encodedHeadSize || len(g.data) >= HeadSize && info.Decode == nil
	if hasHead && !g.judged {
		g.judge(info)
	}
	switch {
	case g.filter == nil:
	case len(g.data) > g.filter.MaxSize+encodedHeadSize:
		g.release()
		g.outcome = TooLarge
	case held > limit.MaxFileMemory && g.judged:
		g.release()
		g.outcome = NoRoom
	}
}

// judge asks whether the file is wanted. A container always is, since its parts are not known yet.
func (g *gatherer) judge(info *FileInfo) {
	const innerHeadSize = 64 << 10
	g.judged = true
	if info.Split != nil {
		return
	}
	head := g.data
	if info.Decode != nil {
		head = info.Decode(head, new(limit.Hits), func(r io.Reader) []byte {
			plain, _ := io.ReadAll(io.LimitReader(r, innerHeadSize)) // it is cut short, so it ends in an error
			return plain
		})
	}
	if !g.filter.wants(head) {
		g.release()
		g.filter = nil
	}
}

// release stops counting the bytes as held, and returns them.
func (g *gatherer) release() []byte {
	data := g.data
	g.filter.held.Add(-int64(len(data)))
	g.data = nil
	return data
}

func (g *gatherer) finish(info *FileInfo, holed, cutShort bool) (file Gathered, wanted bool) {
	if !g.judged && len(g.data) > 0 {
		g.judge(info)
	}
	if g.filter == nil || !g.judged {
		return Gathered{}, false
	}
	file = Gathered{Outcome: g.outcome, filter: g.filter, name: string(info.Name), decode: info.Decode, split: info.Split, holed: holed}
	file.data = g.release()

	// The first parts of a container may be whole, wherever it ends.
	if file.Outcome == Whole && info.Split == nil && (holed || cutShort) {
		file.Outcome = Incomplete
	}
	return file, true
}

// A Gathered is a file or a container that the hook wants, as it was on the wire.
type Gathered struct {
	Outcome Outcome // if it is Whole, Unpack has the last word

	filter *FileFilter
	name   string
	data   []byte
	decode Decoder
	split  Splitter
	holed  bool
}

// Size returns the bytes that it holds.
func (g *Gathered) Size() int { return len(g.data) }

// An Unpacked is a file for the hook.
type Unpacked struct {
	Name    string
	Data    []byte
	Outcome Outcome
}

// Unpack returns the file, or the wanted parts of a container. It is costly, so it is not for a worker to call.
func (g *Gathered) Unpack() iter.Seq[Unpacked] {
	return func(yield func(Unpacked) bool) {
		file := g.decoded()
		if g.split == nil || file.Outcome == TooLarge {
			yield(file)
			return
		}
		for name, r := range g.split(file.Data, new(limit.Hits)) {
			data, err := io.ReadAll(r)
			part := Unpacked{Data: data}
			if name != "" {
				part.Name = path.Base(name)
			}
			if err != nil || g.holed {
				part.Outcome = Incomplete
			}
			if g.filter.wants(data) && !yield(part) {
				return
			}
		}
	}
}

func (g *Gathered) decoded() Unpacked {
	file := Unpacked{Name: g.name, Data: g.data}
	if g.decode != nil {
		file.Data = g.decode(g.data, new(limit.Hits), func(r io.Reader) []byte {
			plain, err := io.ReadAll(io.LimitReader(r, int64(g.filter.MaxSize)+1))
			if err != nil && len(plain) > 0 {
				file.Outcome = Incomplete
			}
			return plain
		})
	}
	if len(file.Data) > g.filter.MaxSize {
		return Unpacked{Name: g.name, Outcome: TooLarge}
	}
	return file
}
