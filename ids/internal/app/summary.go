package app

import (
	"encoding/binary"
	"slices"
	"sync/atomic"

	"github.com/pinspot/pinspot/ids/internal/filestore"
	"github.com/pinspot/pinspot/ids/internal/magic"
)

// FileNeeds say what is wanted of every file, beyond the start that rules inspect. All workers of a run share them.
type FileNeeds struct {
	Summaries   bool // so a file gets one, even if nothing else is wanted
	Sizes       bool // exact ones, of encoded files too
	Hashes      Algorithms
	HashesParts bool              // so a range, or a file with a hole, gets them too
	Folder      *filestore.Folder // in which to draft each file, or nil

	Held *atomic.Int64 // bytes of encoded files that wait for their end
}

// AreWhole reports whether files must be followed to their end.
func (n *FileNeeds) AreWhole() bool { return n.Sizes || n.Hashes != Algorithms{} || n.Folder != nil }

// A FileSummary is what is known of a file that has ended.
type FileSummary struct {
	Name      []byte // it belongs to the transaction
	Size      int64  // with its holes
	Digests   Digests
	Draft     *filestore.Draft // for whoever reports the file to keep or discard
	Range     Range
	Total     int64
	Truncated bool // it had more than Size
	Holed     bool

	isInner bool
}

// IsWhole reports whether the size and the hashes are those of all that was sent.
func (f *FileSummary) IsWhole() bool { return !f.Truncated && !f.Holed }

// The buffers that a file gets beside its name and its data.
var (
	FileType = fileNumber("filemagic", 8) // a magic.Type

	// FileToStore only says that there is a file. It is wanted while a rule stores some.
	FileToStore = fileBuffer("filestore")

	// These come at its end. One that is not whole has only the first.
	FileSizeAtLeast = fileNumber("filesize_at_least", 64)
	FileSize        = fileNumber("filesize", 64)
	FileDigests     = [NumAlgorithms]*Buffer{fileBuffer("filemd5"), fileBuffer("filesha1"), fileBuffer("filesha256")}
)

var fileBuffers = []*Buffer{
	FileData, FileName, &FileType.Buffer, FileToStore,
	&FileSizeAtLeast.Buffer, &FileSize.Buffer, FileDigests[MD5], FileDigests[SHA1], FileDigests[SHA256],
}

func fileBuffer(name string) *Buffer {
	return &Buffer{Name: name, Ways: BothWays, Repeats: true, Listed: true, Hidden: true}
}

func fileNumber(name string, bits int) *Number { return &Number{Buffer: *fileBuffer(name), Bits: bits} }

// With returns the needs, and those of rules that read some buffers.
func (n FileNeeds) With(wanted BufferSet) FileNeeds {
	n.Sizes = n.Sizes || wanted.Has(&FileSize.Buffer) || wanted.Has(&FileSizeAtLeast.Buffer)
	for algorithm, buffer := range FileDigests {
		n.Hashes[algorithm] = n.Hashes[algorithm] || wanted.Has(buffer)
		n.HashesParts = n.HashesParts || wanted.Has(buffer)
	}
	return n
}

// addSummary shows rules the end of a file.
func (tx *Transaction) addSummary(dir Direction, file FileSummary) {
	tx.Files[dir] = append(tx.Files[dir], file)
	tx.addUpkeep(summarySize)
	wanted := tx.session.Wanted
	if wanted.Has(&FileSizeAtLeast.Buffer) {
		tx.AddNumber(FileSizeAtLeast, dir, uint64(file.Size))
	}
	if !file.IsWhole() {
		return
	}
	if wanted.Has(&FileSize.Buffer) {
		tx.AddNumber(FileSize, dir, uint64(file.Size))
	}
	for algorithm, buffer := range FileDigests {
		if wanted.Has(buffer) && file.Digests[algorithm] != nil {
			tx.Add(buffer, dir, file.Digests[algorithm])
		}
	}
}

// ValueOf returns what one of the buffers of files has for this one, which starts with head.
func (f *FileSummary) ValueOf(buffer *Buffer, head []byte) []byte {
	switch buffer {
	case FileData:
		return head
	case FileName, FileToStore:
		return f.Name
	case &FileType.Buffer:
		return []byte{byte(magic.Of(head))}
	case &FileSize.Buffer, &FileSizeAtLeast.Buffer:
		return binary.BigEndian.AppendUint64(nil, uint64(f.Size))
	}
	return f.Digests[slices.Index(FileDigests[:], buffer)]
}
