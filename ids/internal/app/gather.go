package app

import (
	"iter"
	"path"
	"slices"
	"sync/atomic"

	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/setting"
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

func (g *gatherer) write(s *Session, info *FileInfo, piece []byte) {
	if !g.isGathering() {
		return
	}
	g.data = append(g.data, piece...)
	held := g.filter.held.Add(int64(len(piece)))

	hasHead := len(g.data) >= encodedHeadSize || len(g.data) >= HeadSize && info.Decode == nil
	if hasHead && !g.judged {
		g.judge(s, info)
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
func (g *gatherer) judge(s *Session, info *FileInfo) {
	const innerHeadSize = 64 << 10
	g.judged = true
	if info.Split != nil {
		return
	}
	u := s.startUnpacking(innerHeadSize)
	u.OwnBytes = len(g.data)
	u.hits = new(limit.Hits) // only the start is wanted here
	isWanted := slices.ContainsFunc(info.readings(u, g.data), g.filter.wants)
	s.endUnpacking(u)
	if !isWanted {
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

func (g *gatherer) finish(s *Session, info *FileInfo, holed, cutShort bool) (file Gathered, wanted bool) {
	if !g.judged && len(g.data) > 0 {
		g.judge(s, info)
	}
	if g.filter == nil || !g.judged {
		return Gathered{}, false
	}
	file = Gathered{Outcome: g.outcome, filter: g.filter, name: string(info.Name), settings: s.Settings, holed: holed}
	file.info = FileInfo{Decode: info.Decode, Split: info.Split}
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

	filter   *FileFilter
	name     string
	data     []byte
	info     FileInfo // of its encodings alone
	settings setting.Values
	holed    bool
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
		u := newWholeUnpacking(g.settings, len(g.data), g.filter.MaxSize)
		u.ForHook = true
		u.work += limit.Unpacking.FirstReserve
		readings := g.info.readings(u, g.data)
		switch {
		case u.overflowed || len(readings) > 0 && len(readings[0]) > u.Limit:
			yield(Unpacked{Name: g.name, Outcome: TooLarge})
			return
		case g.info.Split != nil && !g.yieldParts(u, readings, yield):
			return
		case g.info.Split == nil && !u.ranOut:
			yield(g.fileAmong(u, readings))
		}
		if u.ranOut {
			yield(Unpacked{Name: g.name, Outcome: NoRoom})
		}
	}
}

// fileAmong returns the likeliest reading that the hook wants.
func (g *Gathered) fileAmong(u *Unpacking, readings [][]byte) Unpacked {
	at := slices.IndexFunc(readings, g.filter.wants)
	if at < 0 || at == 0 && u.Damaged {
		return Unpacked{Name: g.name, Outcome: Incomplete}
	}
	return Unpacked{Name: g.name, Data: readings[at]}
}

func (g *Gathered) yieldParts(u *Unpacking, readings [][]byte, yield func(Unpacked) bool) (more bool) {
	for _, container := range readings {
		for part := range g.info.Split(u, container) {
			file := Unpacked{Data: part.Data}
			if len(part.Names) > 0 {
				file.Name = path.Base(part.Names[0])
			}
			if part.Incomplete || g.holed {
				file.Outcome = Incomplete
			}
			if g.filter.wants(part.Data) && !yield(file) {
				return false
			}
		}
	}
	return true
}
