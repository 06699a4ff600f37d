package filestore

import (
	"cmp"
	"io"
	"os"
	"slices"
)

// Bounds on the files that are being put together.
const (
	mostUnfinished = 4096
	mostRanges     = 4096 // of one
)

// A Range is a stored part of a larger file.
type Range struct {
	Start, Size int64
	SHA256      string
}

// A Whole names a file that comes in ranges.
type Whole struct {
	Name string
	Size int64
}

// A Joiner puts files together from their ranges, whichever flows brought those. The zero value is ready for use.
type Joiner struct {
	Dropped uint64 // ranges that were forgotten at a bound

	unfinished map[Whole][]Range // in order of their starts
}

// Add returns the ranges of a file once they cover it.
func (j *Joiner) Add(whole Whole, r Range) (cover []Range) {
	ranges, isKnown := j.unfinished[whole]
	if len(ranges) == mostRanges {
		j.Dropped++
		return nil
	}
	if !isKnown && len(j.unfinished) == mostUnfinished {
		j.Dropped += mostUnfinished
		j.unfinished = nil
	}
	if j.unfinished == nil {
		j.unfinished = map[Whole][]Range{}
	}
	at, _ := slices.BinarySearchFunc(ranges, r.Start+1, func(r Range, start int64) int { return cmp.Compare(r.Start, start) })
	ranges = slices.Insert(ranges, at, r)
	j.unfinished[whole] = ranges
	if coveredBy(ranges) < whole.Size {
		return nil
	}
	delete(j.unfinished, whole)
	return ranges
}

// coveredBy returns where the first hole starts.
func coveredBy(ranges []Range) (end int64) {
	for _, r := range ranges {
		if r.Start > end {
			break
		}
		end = max(end, r.Start+r.Size)
	}
	return end
}

// Join writes the file that some ranges cover. Where they overlap, the one that starts first wins.
func (f *Folder) Join(w io.Writer, size int64, cover []Range) error {
	var done int64
	for _, r := range cover {
		fresh := min(r.Start+r.Size, size) - done
		if fresh <= 0 {
			continue
		}
		file, err := os.Open(f.Path(r.SHA256))
		if err != nil {
			return err
		}
		_, err = io.Copy(w, io.NewSectionReader(file, done-r.Start, fresh))
		if err := cmp.Or(err, file.Close()); err != nil {
			return err
		}
		done += fresh
	}
	return nil
}
