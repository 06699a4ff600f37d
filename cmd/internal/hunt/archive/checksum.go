package archive

import (
	"hash/crc32"
	"io"
	"sync"
	"time"

	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
	"github.com/pinspot/pinspot/cmd/internal/hunt/storage"
)

// One worker plans for all the others, so it reads most of the files that are likeliest to change.
const (
	// A file that has changed within hotAge is summed in full, until those come to fullBudget.
	hotAge     = time.Hour
	fullBudget = 256 << 20
	// Other files are sampled, except small ones that have rested for coldAge.
	coldAge   = 7 * 24 * time.Hour
	smallSize = 16 << 20
)

// The samples are spread evenly from the first byte to the last. These two are part of the stored form.
const (
	sampleCount = 4
	sampleSize  = 4 << 10
)

const bufferSize = 128 << 10

var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// WithChecksums gives the files of a shard theirs, if they have none. One that cannot be read gets none,
// and fails later with its reason.
func (s *Set) WithChecksums(shard folder.Shard) folder.Shard {
	for i, file := range shard.Files {
		part := shard.Part(file)
		coverage := s.coverageFor(file, part)
		if coverage == "" {
			continue
		}
		opened, err := s.openOnDisk(file)
		if err != nil {
			continue
		}
		shard.Files[i].Checksum, _ = checksumOf(opened, part, coverage) // which is none after an error
		_ = opened.Close()                                              // only read
	}
	return shard
}

func (s *Set) coverageFor(file folder.File, part folder.Range) folder.Coverage {
	if file.Error != "" || file.Checksum.Of != "" || storage.IsS3(string(file.Path)) {
		return ""
	}
	age := time.Since(time.Unix(0, file.Changed))
	size := part.End - part.Start
	switch {
	case age > coldAge && size == file.Size && 0 < size && size < smallSize:
		return ""
	case size <= sampleCount*sampleSize:
		return folder.AllBytes
	case age < hotAge && size <= fullBudget && s.summing.Add(size) <= fullBudget:
		return folder.AllBytes
	}
	return folder.Samples
}

func checksumOf(file io.ReaderAt, part folder.Range, coverage folder.Coverage) (folder.Checksum, error) {
	sum := folder.Checksum{Of: coverage}
	buffer := buffers.Get().(*[bufferSize]byte)
	defer buffers.Put(buffer)
	for _, covered := range coveredBy(coverage, part) {
		for at := covered.Start; at < covered.End; at += bufferSize {
			piece := buffer[:min(covered.End-at, bufferSize)]
			if _, err := file.ReadAt(piece, at); err != nil {
				return folder.Checksum{}, err
			}
			sum.CRC32C = crc32.Update(sum.CRC32C, castagnoli, piece)
		}
	}
	return sum, nil
}

func checksumOfAll(content []byte) folder.Checksum {
	return folder.Checksum{Of: folder.AllBytes, CRC32C: crc32.Checksum(content, castagnoli)}
}

func coveredBy(coverage folder.Coverage, part folder.Range) []folder.Range {
	size := part.End - part.Start
	if coverage != folder.Samples || size <= sampleCount*sampleSize {
		return []folder.Range{part}
	}
	var samples []folder.Range
	for i := range int64(sampleCount) {
		start := part.Start + i*(size-sampleSize)/(sampleCount-1)
		samples = append(samples, folder.Range{Start: start, End: start + sampleSize})
	}
	return samples
}
