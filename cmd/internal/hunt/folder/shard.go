package folder

import (
	"errors"
	"slices"
)

// Shard is a unit of work: some whole files, or a range of one.
type Shard struct {
	Files []File `json:"files"`
	Range *Range `json:"range,omitempty"`
}

// File is a file of the archive, as it was listed.
type File struct {
	Path    Path   `json:"path"`
	Size    int64  `json:"size"`
	Version string `json:"version,omitempty"` // its ETag or mtime; in version 1, only of a file in ranges
	Error   string `json:"error,omitempty"`   // why it could not be listed

	// The rest is of a file on disk.
	Inode    uint64   `json:"inode,omitempty"`
	Changed  int64    `json:"ctime,omitempty"`
	Checksum Checksum `json:"checksum,omitzero"` // of the part that its shard has

	// IsSearched says that the file has been searched, as it was listed or early in its shard, and gave these Records.
	IsSearched bool   `json:"-"`
	Records    string `json:"-"`
}

// Checksum tells a file that was appended to from one that was rewritten.
type Checksum struct {
	Of     Coverage `json:"of"`
	CRC32C uint32   `json:"crc32c"`
}

// Coverage is the bytes that go into a Checksum. If it is empty, there is no checksum.
type Coverage string

// The coverages.
const (
	AllBytes Coverage = "all"
	Samples  Coverage = "samples"
)

// Part returns the bytes of one of its files that a shard has.
func (s Shard) Part(file File) Range {
	if s.Range != nil {
		return *s.Range
	}
	return Range{0, file.Size}
}

// Range owns the matches whose last byte lies from Start up to End.
type Range struct {
	Start int64 `json:"start"`
	End   int64 `json:"end"`
}

// EndsFile reports whether the next shard starts with another file.
func (s Shard) EndsFile() bool { return s.Range == nil || s.Range.End == s.Files[0].Size }

// Amount counts a file in ranges with the last of them.
func (s Shard) Amount() Amount {
	amount := Amount{Shards: 1}
	for _, file := range s.Files {
		part := s.Part(file)
		amount.Bytes += part.End - part.Start
		if part.End == file.Size {
			amount.Files++
		}
	}
	return amount
}

var errDamagedShard = errors.New("a shard is damaged")

func (s Shard) validate() error {
	if slices.ContainsFunc(s.Files, func(file File) bool { return file.Size < 0 }) {
		return errDamagedShard
	}
	if r := s.Range; len(s.Files) == 0 || r != nil && (len(s.Files) != 1 || r.Start < 0 || r.Start >= r.End || r.End > s.Files[0].Size) {
		return errDamagedShard
	}
	return nil
}
