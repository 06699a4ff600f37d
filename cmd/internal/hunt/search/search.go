// Package search does the work of a hunt: it cuts an archive into shards, and searches one. It
// knows nothing of Temporal, and tries nothing twice.
package search

import (
	"context"
	"io"

	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
	"github.com/pinspot/pinspot/cmd/internal/hunt/storage"
	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/backend"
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
	folder *folder.Folder
	engine engine
}

// An engine is scan or ids. It writes records to out, and returns its findings with an error too.
type engine interface {
	searchFile(ctx context.Context, file folder.File, content io.Reader, out io.Writer) (findings, error)
	Close() error
}

type findings struct {
	records    int64
	passedOver bool // the file is not for this engine
	blindSpots folder.Counts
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
	searcher := &Searcher{folder: f}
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

// checkArchives tells whether this host can reach the archives at all. If not, a file that cannot
// be read is not to blame.
func (s *Searcher) checkArchives(ctx context.Context) error {
	for _, archive := range s.folder.Archives {
		if err := s.folder.Storage.Check(ctx, s.folder.Locate(archive)); err != nil {
			return err
		}
	}
	return nil
}

func (s *Searcher) objectOf(file folder.File) storage.Object {
	return storage.Object{Location: s.folder.Locate(file.Path), Size: file.Size, Version: file.Version}
}
