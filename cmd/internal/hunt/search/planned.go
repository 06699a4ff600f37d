package search

import (
	"context"
	"crypto/sha256"

	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
)

// plannedFiles counts how often each path is in the stored parts of a plan, since archives may overlap.
// To go on after the last path would take less memory, but would miss files on a service that does not
// list in the expected order.
type plannedFiles map[pathDigest]int32

type pathDigest [16]byte

func digestOf(path folder.Path) pathDigest {
	sum := sha256.Sum256([]byte(path))
	return pathDigest(sum[:])
}

func plannedFilesOf(ctx context.Context, listing *folder.Listing, position *Position) (plannedFiles, error) {
	planned := plannedFiles{}
	err := listing.EachShard(ctx, func(shard folder.NumberedShard) bool {
		if shard.EndsFile() {
			for _, file := range shard.Files {
				planned[digestOf(file.Path)]++
			}
		}
		position.bytes.Add(shard.Amount().Bytes) // so that the attempt is not taken for stalled
		return true
	})
	return planned, err
}

// take reports whether a path is planned already, and counts that off.
func (p plannedFiles) take(path folder.Path) bool {
	if len(p) == 0 {
		return false
	}
	digest := digestOf(path)
	count := p[digest]
	if count > 1 {
		p[digest]--
	} else {
		delete(p, digest)
	}
	return count > 0
}
