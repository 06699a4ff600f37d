package search

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"strings"

	"github.com/pinspot/pinspot/cmd/internal/ahead"
	"github.com/pinspot/pinspot/cmd/internal/hunt/archive"
	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
	"github.com/pinspot/pinspot/cmd/internal/scan"
	"github.com/pinspot/pinspot/internal/input"
)

const (
	headsAhead = 64
	sumsAhead  = 16 // shards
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
	for _, location := range s.folder.Archives {
		if err := s.folder.Storage.Check(ctx, s.folder.Locate(location)); err != nil {
			return folder.Plan{}, err
		}
	}
	anchors, err := archive.Anchors(s.folder)
	if err != nil {
		return folder.Plan{}, err
	}
	p := planner{Searcher: s, archives: archive.New(s.folder, anchors), position: position}
	return s.folder.WritePlan(ctx, anchors, &p.passedOver, p.shards(ctx))
}

type planner struct {
	*Searcher
	archives   *archive.Set
	position   *Position
	passedOver input.Ledger
}

func (p *planner) shards(ctx context.Context) iter.Seq2[folder.Shard, error] {
	return func(yield func(folder.Shard, error) bool) {
		var listErr error
		files := func(yield func(folder.File) bool) { listErr = p.list(ctx, yield) }
		splits := func(file folder.File) bool { return p.splits(ctx, file) }
		shards := cut(ahead.Map(files, headsAhead, splits), p.folder.ShardBytes, p.folder.ShardFiles)
		for _, shard := range ahead.Map(shards, sumsAhead, p.archives.WithChecksums) {
			if !yield(shard, nil) {
				return
			}
		}
		if listErr != nil {
			yield(folder.Shard{}, listErr)
		}
	}
}

func (p *planner) list(ctx context.Context, yield func(folder.File) bool) error {
	globs, err := CompileGlobs(p.folder.Globs)
	if err != nil {
		return err
	}
	for _, given := range p.folder.Archives {
		root := p.folder.Locate(given)
		for entry, err := range p.archives.List(ctx, root) {
			if err != nil {
				return fmt.Errorf("%s: %w", given, err)
			}
			p.position.files.Add(1)
			path := entry.Location[len(root)-len(given):]
			if cause := p.causeToPassOver(globs, root, entry); cause != nil {
				p.passedOver.Add(path, cause)
			} else if !yield(archive.FileOf(folder.Path(path), entry.Object)) {
				return nil
			}
		}
	}
	return nil
}

var errOwnFolder = errors.New("in the hunt's own folder")

// causeToPassOver returns nil for an entry that is to be searched.
func (s *Searcher) causeToPassOver(globs *input.Globs, root string, entry archive.Entry) error {
	switch {
	case s.isOwn(entry.Location):
		return errOwnFolder
	case !allows(globs, root, entry):
		return input.ErrExcluded
	}
	return entry.PassedOver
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

// allows applies globs as a walk from root would.
func allows(globs *input.Globs, root string, entry archive.Entry) bool {
	if entry.Location == root {
		return true
	}
	path, beneath := strings.CutPrefix(entry.Location, strings.TrimSuffix(root, "/")+"/")
	if !beneath { // root is the start of names
		path = entry.Location[strings.LastIndexByte(root, '/')+1:]
	}
	for i := range len(path) {
		if path[i] == '/' && !globs.Allow(path[:i], true) {
			return false
		}
	}
	return globs.Allow(path, !entry.IsFile)
}

// splits reports whether a file is known to be plain, so that it can be searched in ranges. Small ones
// are not worth a request. One that cannot be read stays whole, and fails later with its reason.
// So does every file of a deep hunt, whose hashes take one pass from its start to its end.
func (p *planner) splits(ctx context.Context, file folder.File) bool {
	scanner, ok := p.engine.(*scanEngine)
	if !ok || p.folder.Deep || file.Size <= p.folder.ShardBytes/firstGroupDivisor {
		return false
	}
	head, err := p.archives.Head(ctx, file, scan.HeadSize)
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
