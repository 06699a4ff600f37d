package search

import (
	"context"
	"iter"
	"time"

	"github.com/pinspot/pinspot/cmd/internal/ahead"
	"github.com/pinspot/pinspot/cmd/internal/hunt/archive"
	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
	"github.com/pinspot/pinspot/cmd/internal/scan"
	"github.com/pinspot/pinspot/internal/input"
)

const (
	headsAhead = 64
	sumsAhead  = 16 // shards
)

// Planning is one try at listing the archives.
type Planning struct {
	Position *Position
	// PartTime returns how long shards are gathered for the part of that number.
	PartTime func(part int) time.Duration
	// Announce is told of all the shards that are stored, while more are to come.
	Announce func(folder.Plan)
}

// Plan lists the archives, cuts them into shards and stores those, part by part. It goes on from
// the parts that earlier attempts have stored.
func (s *Searcher) Plan(ctx context.Context, attempt Planning) (folder.Plan, error) {
	listing, err := s.folder.Listing(ctx)
	if err != nil {
		return folder.Plan{}, err
	}
	if listing.IsWhole() {
		return listing.Plan(), nil
	}
	if listing.HasBegun() {
		attempt.Announce(listing.Plan())
	}
	anchors, err := s.anchorsFor(ctx, listing)
	if err != nil {
		return folder.Plan{}, err
	}
	p := planner{Searcher: s, Planning: attempt, archives: archive.New(s.folder, anchors)}
	p.planned, err = plannedFilesOf(ctx, listing, attempt.Position)
	if err != nil {
		return folder.Plan{}, err
	}
	err = p.store(ctx, listing, anchors)
	return listing.Plan(), err
}

// anchorsFor fails if this host cannot list the archives.
func (s *Searcher) anchorsFor(ctx context.Context, listing *folder.Listing) ([]folder.Anchor, error) {
	for _, location := range s.folder.Archives {
		if err := s.folder.Storage.Check(ctx, s.folder.Locate(location)); err != nil {
			return nil, err
		}
	}
	if listing.HasBegun() {
		return listing.Anchors(), nil
	}
	return archive.Anchors(s.folder)
}

type planner struct {
	*Searcher
	Planning
	archives   *archive.Set
	planned    plannedFiles
	passedOver input.Ledger
}

func (p *planner) store(ctx context.Context, listing *folder.Listing, anchors []folder.Anchor) error {
	w := listing.Continue(anchors)
	defer w.Close()
	var listErr error
	files := func(yield func(folder.File) bool) { listErr = p.list(ctx, yield) }
	bundles := bundler{hunt: p.folder}
	began := time.Now()
	for shard := range p.shards(ctx, files) {
		if err := w.Add(shard, bundles.joins(shard)); err != nil {
			return err
		}
		// A later attempt goes on with whole files.
		if !p.folder.HasParts() || !shard.EndsFile() || time.Since(began) < p.PartTime(w.Parts()) {
			continue
		}
		if err := w.Publish(ctx, p.engine.hints()); err != nil {
			return err
		}
		p.Announce(listing.Plan())
		began = time.Now()
	}
	if listErr != nil {
		return listErr
	}
	return w.Finish(ctx, p.engine.hints(), &p.passedOver)
}

func (p *planner) shards(ctx context.Context, named iter.Seq[folder.File]) iter.Seq[folder.Shard] {
	return func(yield func(folder.Shard) bool) {
		shards := cut(p.withSplits(ctx, p.described(ctx, named)), p.folder.ShardBytes, p.folder.ShardFiles)
		for _, shard := range ahead.Map(shards, sumsAhead, p.archives.WithChecksums) {
			if !yield(shard) {
				return
			}
		}
	}
}

// described gives files their sizes, and small ones that stay whole their checksums. It yields them in
// batches, in which only the last may split.
func (p *planner) described(ctx context.Context, named iter.Seq[folder.File]) iter.Seq[[]folder.File] {
	describe := func(batch []folder.File) []folder.File {
		p.archives.Describe(batch, p.folder.ShardBytes, p.inPassing(ctx))
		return batch
	}
	load := func(file folder.File) int64 {
		if p.maySplit(file) {
			return batchBytes
		}
		return 0
	}
	return func(yield func([]folder.File) bool) {
		for _, files := range ahead.Map(gather(named), batchesAhead, describe) {
			for batch := range divide(files, load) {
				if !yield(batch) {
					return
				}
			}
		}
	}
}

// withSplits yields each file with whether it can be split.
func (p *planner) withSplits(ctx context.Context, batches iter.Seq[[]folder.File]) iter.Seq2[folder.File, bool] {
	lastSplits := func(batch []folder.File) bool { return p.splits(ctx, batch[len(batch)-1]) }
	return func(yield func(folder.File, bool) bool) {
		for batch, splits := range ahead.Map(batches, headsAhead, lastSplits) {
			for i, file := range batch {
				if !yield(file, splits && i == len(batch)-1) {
					return
				}
			}
		}
	}
}

// maySplit is false for a file that is not worth a request, and for every file of a deep hunt, whose
// hashes take one pass from its start to its end.
func (p *planner) maySplit(file folder.File) bool {
	return p.folder.Kind == folder.Scan && !p.folder.Deep && file.Size > p.folder.ShardBytes/firstGroupDivisor
}

// splits reports whether a file is known to be plain, so that it can be searched in ranges. One that
// cannot be read stays whole, and fails later with its reason.
func (p *planner) splits(ctx context.Context, file folder.File) bool {
	scanner, ok := p.engine.(*scanEngine)
	if !ok || !p.maySplit(file) {
		return false
	}
	head, err := p.archives.Head(ctx, file, scan.HeadSize)
	return err == nil && scanner.IsPlain(head)
}
