package search

import (
	"slices"

	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
	"github.com/pinspot/pinspot/cmd/internal/hunt/storage"
)

// A call to Temporal costs as much as the scan of two thousand small files on disk. So their shards go in bundles.
const (
	bundleFiles = 25_000
	// A hunt that asks for smaller shards wants them spread.
	minBundledShardFiles = 1000
)

// A bundler follows the shards of a plan.
type bundler struct {
	hunt   *folder.Folder
	files  int64
	bytes  int64
	isOpen bool // its last shard was ended by the number of its files
}

// joins takes the next shard, and reports whether it goes in the bundle of the last.
func (b *bundler) joins(shard folder.Shard) bool {
	amount := shard.Amount()
	isLight := b.hunt.HasParts() && b.hunt.Kind == folder.Scan && isOnDisk(shard)
	fits := b.files+amount.Files <= bundleFiles && b.bytes+amount.Bytes <= b.hunt.ShardBytes/firstGroupDivisor
	joins := b.isOpen && isLight && fits
	if !joins {
		b.files = 0
		b.bytes = 0
	}
	b.files += amount.Files
	b.bytes += amount.Bytes
	b.isOpen = isLight && len(shard.Files) >= max(b.hunt.ShardFiles, minBundledShardFiles)
	return joins
}

func isOnDisk(shard folder.Shard) bool {
	return !slices.ContainsFunc(shard.Files, func(file folder.File) bool { return storage.IsS3(string(file.Path)) })
}
