package search

import (
	"iter"

	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
)

const (
	// A file that is not known to be plain may take many times as long, on one thread. So the first
	// groups of those hold only this part of a shard's bytes, and a small archive reaches every core.
	firstGroupDivisor = 16
	// Later groups hold this part of what came before them, so a large archive has few shards.
	laterGroupDivisor = 256
	// Ranges start on a page, where the kernel copies fastest.
	rangeAlignment = 4 << 10
)

// cut makes shards of files, each of which comes with whether it can be split. It keeps their order.
func cut(files iter.Seq2[folder.File, bool], shardBytes int64, shardFiles int) iter.Seq[folder.Shard] {
	return func(yield func(folder.Shard) bool) {
		var group []folder.File
		var groupLoad float64 // 1 is full
		var earlierBytes int64
		for file, splits := range files {
			limit := shardBytes
			if !splits {
				limit = min(limit, max(shardBytes/firstGroupDivisor, earlierBytes/laterGroupDivisor))
			}
			load := float64(file.Size) / float64(limit)
			if len(group) == shardFiles || len(group) > 0 && groupLoad+load > 1 {
				if !yield(folder.Shard{Files: group}) {
					return
				}
				group = make([]folder.File, 0, len(group))
				groupLoad = 0
			}
			earlierBytes += file.Size
			if !splits || file.Size <= limit {
				group = append(group, file)
				groupLoad += load
			} else if !cutRanges(file, shardBytes, yield) {
				return
			}
		}
		if len(group) > 0 {
			yield(folder.Shard{Files: group})
		}
	}
}

// cutRanges makes ranges of about equal size.
func cutRanges(file folder.File, shardBytes int64, yield func(folder.Shard) bool) bool {
	divideUp := func(a, b int64) int64 { return (a-1)/b + 1 }
	step := divideUp(divideUp(file.Size, divideUp(file.Size, shardBytes)), rangeAlignment) * rangeAlignment
	for start := int64(0); start < file.Size; start += step {
		if !yield(folder.Shard{Files: []folder.File{file}, Range: &folder.Range{Start: start, End: min(start+step, file.Size)}}) {
			return false
		}
	}
	return true
}
