package container

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/pinspot/pinspot/internal/input"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/match"
)

// A lead is bytes with which something embedded may start.
type lead struct {
	magic []byte
	// follow visits what it starts. Most magics are there by chance, and earn no mention.
	follow func(*walker, find)
}

// A pass is the state of one search.
type pass struct {
	within Place
	// decodedTo is an offset that an embedded compressed stream is known to reach.
	decodedTo int64
}

// A find is a magic in a file.
type find struct {
	*pass
	offset int64
	file   io.ReaderAt
	rest   *io.SectionReader // the file from there on
}

func (f find) place() Place { return f.within.at(f.offset) }

type leadTable struct {
	leads   []lead
	matcher *match.Matcher
}

// allLeads is set by init, since following a lead may start another search.
var allLeads func() leadTable

func init() { allLeads = sync.OnceValue(compileLeads) }

func compileLeads() (table leadTable) {
	add := func(follow func(*walker, find), magics ...[]byte) {
		for _, magic := range magics {
			table.leads = append(table.leads, lead{magic, follow})
		}
	}
	add((*walker).followProgram, object.Magics()...)
	add((*walker).followFormat, input.Magics()...)
	add((*walker).followZipMember, []byte(input.ZipMemberMagic))
	add((*walker).followBase64, base64Magics()...)

	var patterns []match.Pattern
	for _, l := range table.leads {
		patterns = append(patterns, match.Pattern{Bytes: l.magic})
	}
	var err error
	table.matcher, err = match.Compile(patterns)
	if err != nil {
		panic(err) // the patterns are constants
	}
	return table
}

// search follows each magic that starts in a stretch of a file. A program that it finds is not
// searched in turn, since this pass covers its bytes.
func (w *walker) search(place Place, file *io.SectionReader, stretch input.Extent) {
	if stretch.End > maxSearched {
		w.unread(place, errTooLong)
		stretch.End = maxSearched
	}
	table := allLeads()
	current := &pass{within: place}
	room := blocks.Get().(*block)
	defer blocks.Put(room)
	overlap := int64(table.matcher.MaxLen() - 1)
	step := blockSize - overlap
	for start := stretch.Start; start < stretch.End && w.budget.spend(0); start += step {
		size := min(step, stretch.End-start)
		n, err := file.ReadAt(room[:size+overlap], start)
		if err != nil && !errors.Is(err, io.EOF) {
			w.unread(place, err)
			return
		}
		atHand := &window{file, start, room[:n]}
		for _, m := range matchesInOrder(table.matcher, atHand.data) {
			if m.Start >= size || !w.budget.spend(partCost) {
				break
			}
			offset := start + m.Start
			table.leads[m.Pattern].follow(w, find{current, offset, atHand, io.NewSectionReader(atHand, offset, file.Size()-offset)})
		}
	}
}

func matchesInOrder(matcher *match.Matcher, data []byte) []match.Match {
	return slices.SortedFunc(matcher.All(data), func(a, b match.Match) int { return cmp.Compare(a.Start, b.Start) })
}
