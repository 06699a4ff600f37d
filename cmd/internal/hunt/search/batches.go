package search

import (
	"iter"

	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
)

// A goroutine for each small file would cost as much as its search. One for a whole shard would leave
// slow storage with one request at a time.
const (
	batchFiles   = 64
	batchBytes   = 128 << 10
	batchesAhead = 16
)

// gather groups files in their order.
func gather(files iter.Seq[folder.File]) iter.Seq[[]folder.File] {
	return func(yield func([]folder.File) bool) {
		batch := make([]folder.File, 0, batchFiles)
		for file := range files {
			batch = append(batch, file)
			if len(batch) < batchFiles {
				continue
			}
			if !yield(batch) {
				return
			}
			batch = make([]folder.File, 0, batchFiles)
		}
		if len(batch) > 0 {
			yield(batch)
		}
	}
}

// divide ends a batch once it has batchFiles, or their loads come to batchBytes.
func divide(files []folder.File, load func(folder.File) int64) iter.Seq[[]folder.File] {
	return func(yield func([]folder.File) bool) {
		var start int
		var sum int64
		for i, file := range files {
			end := i + 1
			sum += load(file)
			if end-start < batchFiles && sum < batchBytes && end < len(files) {
				continue
			}
			if !yield(files[start:end]) {
				return
			}
			start = end
			sum = 0
		}
	}
}
