package search

import (
	"slices"
	"testing"

	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
)

func TestOnlyFullShardsOfSmallFilesOnDiskAreBundled(t *testing.T) {
	const shards, thisVersion = 30, 3
	alone := slices.Repeat([]int{1}, shards)
	small := folder.File{Path: "a", Size: 1 << 10}
	for name, c := range map[string]struct {
		file       folder.File
		kind       folder.Kind
		version    int
		shardFiles int
		want       []int
	}{
		"small":        {small, folder.Scan, thisVersion, 1000, []int{25, 5}},
		"larger":       {folder.File{Path: "a", Size: 10 << 10}, folder.Scan, thisVersion, 1000, []int{13, 13, 4}},
		"on S3":        {folder.File{Path: "s3://b/a", Size: 1}, folder.Scan, thisVersion, 1000, alone},
		"captures":     {small, folder.Detect, thisVersion, 1000, alone},
		"old folder":   {small, folder.Scan, 2, 1000, alone},
		"small shards": {small, folder.Scan, thisVersion, 999, alone},
	} {
		manifest := folder.Manifest{Version: c.version, Kind: c.kind, ShardFiles: c.shardFiles, ShardBytes: 2 << 30}
		b := bundler{hunt: &folder.Folder{Manifest: manifest}}
		shard := folder.Shard{Files: slices.Repeat([]folder.File{c.file}, c.shardFiles)}
		var got []int
		for range shards {
			if !b.joins(shard) {
				got = append(got, 0)
			}
			got[len(got)-1]++
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: %v", name, got)
		}
	}
}
