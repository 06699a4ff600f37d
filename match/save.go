package match

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/pinspot/pinspot/match/internal/automaton"
	"github.com/pinspot/pinspot/match/internal/filter"
	"github.com/pinspot/pinspot/match/internal/patterns"
	"github.com/pinspot/pinspot/match/internal/wire"
)

// ErrCorrupt is wrapped by the error of [Read] for data that is damaged, cut short or no matcher.
var ErrCorrupt = wire.ErrCorrupt

// A saved matcher is a header and its checksum, then the patterns, the tables and their checksum.
// docs/match.md gives the layout.
type header struct {
	Magic         [8]byte
	FormatVersion uint32
	TablesVersion uint32
	PatternsSize  int64
	TablesSize    int64
}

const (
	formatVersion = 1
	// tablesVersion rises whenever the engines' tables change in layout or in meaning, hashes
	// included. Tables of another version are passed over and built again from the patterns.
	tablesVersion = 3
)

var (
	magic      = [8]byte{0x89, 'P', 'S', 'M', '\r', '\n', 0x1a, '\n'}
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

// WriteTo saves the matcher in a form that [Read] opens on any machine, in this and every later
// release.
func (m *Matcher) WriteTo(w io.Writer) (int64, error) {
	out := wire.NewWriter(w)
	buffered := bufio.NewWriterSize(out, 1<<16)
	writeChecked(buffered, func(w *wire.Writer) {
		_ = binary.Write(w, binary.LittleEndian, header{magic, formatVersion, tablesVersion, sizeOf(m.set.Save), sizeOf(m.saveTables)})
	})
	writeChecked(buffered, func(w *wire.Writer) {
		m.set.Save(w)
		m.saveTables(w)
	})
	_ = buffered.Flush() // out keeps the first error
	return out.Result()
}

func (m *Matcher) saveTables(w *wire.Writer) {
	w.Bool(m.filter != nil)
	if m.filter != nil {
		m.filter.Save(w)
	} else {
		m.automaton.Load().Save(w)
	}
}

func loadTables(r *wire.Reader, set *patterns.Set) *Matcher {
	if r.Bool() {
		return withFilter(set, filter.Load(r, set))
	}
	return withAutomaton(set, automaton.Load(r, set))
}

func sizeOf(save func(*wire.Writer)) int64 {
	w := wire.NewWriter(io.Discard)
	save(w)
	size, _ := w.Result()
	return size
}

func writeChecked(w io.Writer, write func(*wire.Writer)) {
	sum := crc32.New(castagnoli)
	write(wire.NewWriter(io.MultiWriter(w, sum)))
	_ = binary.Write(w, binary.LittleEndian, sum.Sum32())
}

func readChecked(r io.Reader, read func(io.Reader) error) error {
	sum := crc32.New(castagnoli)
	if err := read(io.TeeReader(r, sum)); err != nil {
		return err
	}
	var want uint32
	if err := binary.Read(r, binary.LittleEndian, &want); err != nil {
		return wire.ReadError(err)
	}
	if want != sum.Sum32() {
		return fmt.Errorf("%w: its checksum is wrong", ErrCorrupt)
	}
	return nil
}

// Read opens a matcher that [Matcher.WriteTo] saved, and reads no further than its end. It compiles
// nothing, unless a release with other tables wrote it.
func Read(r io.Reader) (*Matcher, error) {
	var h header
	if err := readChecked(r, h.read); err != nil {
		return nil, err
	}
	if h.FormatVersion != formatVersion {
		return nil, fmt.Errorf("the matcher file has format %d, and this release reads up to %d", h.FormatVersion, formatVersion)
	}

	var set *patterns.Set
	var m *Matcher
	err := readChecked(r, func(r io.Reader) error {
		err := readSection(r, h.PatternsSize, func(r *wire.Reader) { set = patterns.Load(r) })
		if err != nil {
			return err
		}
		return readSection(r, h.TablesSize, func(r *wire.Reader) {
			if h.TablesVersion == tablesVersion {
				m = loadTables(r, set)
			}
		})
	})
	if err != nil {
		return nil, err
	}
	if m == nil {
		m = build(set, options{})
	}
	return m, nil
}

func (h *header) read(r io.Reader) error {
	if err := binary.Read(r, binary.LittleEndian, h); err != nil {
		return wire.ReadError(err)
	}
	if h.Magic != magic {
		return fmt.Errorf("%w: it does not begin like one", ErrCorrupt)
	}
	return nil
}

func readSection(r io.Reader, size int64, load func(*wire.Reader)) error {
	section := wire.NewReader(r, size)
	load(section)
	section.SkipRest()
	return section.Err()
}
