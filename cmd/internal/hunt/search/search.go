// Package search does the work of a hunt: it cuts an archive into shards, and searches one. It
// knows nothing of Temporal, and tries nothing twice.
package search

import (
	"context"
	"io"
	"sync/atomic"

	"github.com/pinspot/pinspot/cmd/internal/hunt/archive"
	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
	"github.com/pinspot/pinspot/cmd/internal/hunt/storage"
	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/backend"
	"github.com/pinspot/pinspot/internal/input"
)

// Options are what a worker brings to a hunt.
type Options struct {
	Threads int
	Backend backend.Kind
	Warn    func(error)
	// ExecutableHook joins ids to the locator.
	ExecutableHook func(maxMiB int, warn func(error)) (*ids.FileHook, error)
}

// Searcher is a hunt with its patterns or rules ready. It is safe for concurrent use.
type Searcher struct {
	folder  *folder.Folder
	engine  engine
	threads int // of a shard
	// archives are kept from one shard to the next, until one fails for a reason that may pass.
	archives atomic.Pointer[archive.Set]
}

// An engine is scan or ids. It writes records to out, and returns its findings with an error too.
type engine interface {
	searchFile(ctx context.Context, file folder.File, content io.Reader, out io.Writer, unread *input.Ledger) (findings, error)
	// searchText is a quicker searchFile for content that is in memory. It leaves any that could take long,
	// or give more than records.
	searchText(ctx context.Context, path folder.Path, text []byte, out io.Writer) (isSearched bool, err error)
	// hints may be about any shard of the hunt that this engine has searched.
	hints() folder.Hints
	Close() error
}

type findings struct {
	passedOver bool // the file is not for this engine
	blindSpots folder.Counts
	failures   []folder.Failure // after which the search went on
}

// threadsPerShard lets the last shards of a hunt use the cores that are falling idle. Many more
// would only cost memory, since a worker has a shard for each core.
const threadsPerShard = 4

// Open loads the hunt at location.
func Open(ctx context.Context, s *storage.Storage, location string, options Options) (*Searcher, error) {
	f, err := folder.Open(ctx, s, location)
	if err != nil {
		return nil, err
	}
	open := openScan
	if f.Kind == folder.Detect {
		open = openDetector
	}
	options.Threads = min(options.Threads, threadsPerShard)
	searcher := &Searcher{folder: f, threads: max(1, options.Threads)}
	err = f.ReadQuery(ctx, func(query io.Reader) (err error) {
		searcher.engine, err = open(query, &f.Manifest, options)
		return err
	})
	if err != nil {
		return nil, err
	}
	return searcher, nil
}

// Close frees what the searcher holds on a GPU.
func (s *Searcher) Close() error { return s.engine.Close() }

func (s *Searcher) currentArchives(ctx context.Context) (*archive.Set, error) {
	if archives := s.archives.Load(); archives != nil {
		return archives, nil
	}
	anchors, err := s.folder.Anchors(ctx)
	if err != nil {
		return nil, err
	}
	archives := archive.New(s.folder, anchors)
	s.archives.Store(archives)
	return archives, nil
}
