package search

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"strings"

	"github.com/pinspot/pinspot/cmd/internal/ahead"
	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
	"github.com/pinspot/pinspot/cmd/internal/hunt/storage"
	"github.com/pinspot/pinspot/cmd/internal/scan"
	"github.com/pinspot/pinspot/internal/input"
)

const (
	headsAhead = 64
	// A file that is not known to be plain may take many times as long, on one thread. So the first
	// groups of those hold only this part of a shard's bytes, and a small archive reaches every core.
	firstGroupDivisor = 16
	// Later groups hold this part of what came before them, so a large archive has few shards.
	laterGroupDivisor = 256
	// Ranges start on a page, where the kernel copies fastest.
	rangeAlignment = 4 << 10
)

// Plan lists the archives, cuts them into shards and stores those.
func (s *Searcher) Plan(ctx context.Context, position *Position) (folder.Plan, error) {
	if err := s.checkArchives(ctx); err != nil {
		return folder.Plan{}, err
	}
	var passedOver input.Ledger
	return s.folder.WritePlan(ctx, &passedOver, func(yield func(folder.Shard, error) bool) {
		var listErr error
		files := func(yield func(folder.File) bool) { listErr = s.list(ctx, position, &passedOver, yield) }
		splits := func(file folder.File) bool { return s.splits(ctx, file) }
		for shard := range cut(ahead.Map(files, headsAhead, splits), s.folder.ShardBytes, s.folder.ShardFiles) {
			if !yield(shard, nil) {
				return
			}
		}
		if listErr != nil {
			yield(folder.Shard{}, listErr)
		}
	})
}

func (s *Searcher) list(ctx context.Context, position *Position, passedOver *input.Ledger, yield func(folder.File) bool) error {
	globs, err := CompileGlobs(s.folder.Globs)
	if err != nil {
		return err
	}
	for _, archive := range s.folder.Archives {
		root := s.folder.Locate(archive)
		for object, err := range s.folder.Storage.List(ctx, root, s.folder.Follow) {
			if err != nil {
				return fmt.Errorf("%s: %w", archive, err)
			}
			position.files.Add(1)
			path := object.Location[len(root)-len(archive):]
			if cause := s.causeToPassOver(globs, root, object); cause != nil {
				passedOver.Add(path, cause)
				continue
			}
			file := folder.File{Path: folder.Path(path), Size: object.Size, Version: object.Version}
			if object.Err != nil {
				file.Error = object.Err.Error()
			}
			if !yield(file) {
				return nil
			}
		}
	}
	return nil
}

var errOwnFolder = errors.New("in the hunt's own folder")

// causeToPassOver returns nil for an object that is to be searched.
func (s *Searcher) causeToPassOver(globs *input.Globs, root string, object storage.Object) error {
	switch {
	case s.isOwn(object.Location):
		return errOwnFolder
	case !allows(globs, root, object):
		return input.ErrExcluded
	}
	return object.PassedOver
}

// isOwn reports whether a location is in the hunt's folder, where the patterns would find themselves.
func (s *Searcher) isOwn(location string) bool {
	return strings.HasPrefix(filepath.Clean(location), filepath.Clean(s.folder.Location)+"/")
}

// CompileGlobs fails on a malformed glob.
func CompileGlobs(globs []folder.Glob) (*input.Globs, error) {
	compiled := new(input.Globs)
	for _, glob := range globs {
		if err := compiled.Add(glob.Pattern, glob.IgnoreCase); err != nil {
			return nil, err
		}
	}
	return compiled, nil
}

// allows applies globs as a walk from root would. An entry that is not read may be a directory.
func allows(globs *input.Globs, root string, object storage.Object) bool {
	if object.Location == root {
		return true
	}
	path, beneath := strings.CutPrefix(object.Location, strings.TrimSuffix(root, "/")+"/")
	if !beneath { // root is the start of names
		path = object.Location[strings.LastIndexByte(root, '/')+1:]
	}
	for i := range len(path) {
		if path[i] == '/' && !globs.Allow(path[:i], true) {
			return false
		}
	}
	return globs.Allow(path, object.Err != nil || object.PassedOver != nil)
}

// splits reports whether a file is known to be plain, so that it can be searched in ranges. Small ones
// are not worth a request. One that cannot be read stays whole, and fails later with its reason.
func (s *Searcher) splits(ctx context.Context, file folder.File) bool {
	scanner, ok := s.engine.(*scanEngine)
	if !ok || file.Size <= s.folder.ShardBytes/firstGroupDivisor {
		return false
	}
	head, err := s.folder.Storage.ReadRange(ctx, s.objectOf(file), 0, scan.HeadSize)
	return err == nil && scanner.IsPlain(head)
}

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
				group = nil
				groupLoad = 0
			}
			earlierBytes += file.Size
			if !splits || file.Size <= limit {
				file.Version = ""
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
