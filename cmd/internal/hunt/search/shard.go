package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/pinspot/pinspot/cmd/internal/ahead"
	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
	"github.com/pinspot/pinspot/cmd/internal/hunt/storage"
	"github.com/pinspot/pinspot/cmd/internal/scan"
)

const filesAhead = 16

// Attempt is one try at a shard.
type Attempt struct {
	Plan     folder.Plan
	Shard    int
	Position *Position
	// Persistent says that earlier attempts have failed. A file whose error might pass now fails
	// alone, and no longer takes its shard with it.
	Persistent bool
}

// Search searches a shard and stores its result. A file that is unreadable or corrupt is part of the
// result. An error means that nothing is known to be stored, and that another attempt may do better.
func (s *Searcher) Search(ctx context.Context, attempt Attempt) (folder.Tally, error) {
	shard, err := s.folder.Shard(ctx, attempt.Plan, attempt.Shard)
	if err != nil {
		return folder.Tally{}, err
	}
	result, err := s.folder.NewResult(attempt.Shard)
	if err != nil {
		return folder.Tally{}, err
	}
	defer result.Close()

	run := shardRun{Searcher: s, Attempt: attempt, result: result, tally: folder.Tally{Amount: shard.Amount()}}
	if shard.Range != nil {
		err = run.searchRange(ctx, shard.Files[0], *shard.Range)
	} else {
		err = run.searchFiles(ctx, shard.Files)
	}
	if err == nil && run.metUnreadable {
		err = s.checkArchives(ctx)
	}
	if err != nil {
		return folder.Tally{}, err
	}
	return run.tally, result.Commit(ctx, run.summary)
}

type shardRun struct {
	*Searcher
	Attempt
	result        *folder.Result
	summary       folder.Summary
	tally         folder.Tally
	metUnreadable bool
}

func (r *shardRun) searchRange(ctx context.Context, file folder.File, part folder.Range) error {
	scanner, ok := r.engine.(*scanEngine)
	if !ok {
		return errors.New("the plan splits a capture")
	}
	m := &meter{position: r.Position}
	stats, err := scanner.searchRange(ctx, r.folder.Storage, r.objectOf(file), part, m, scanner.newPrinter(file.Path, r.result))
	r.tally.Records, r.summary.LineFeeds = stats.Hits, stats.LineFeeds
	return r.settle(ctx, file, m, err)
}

func (r *shardRun) searchFiles(ctx context.Context, files []folder.File) error {
	preload := func(file folder.File) storage.Opener {
		if file.Error != "" {
			return nil
		}
		return r.folder.Storage.Preload(ctx, r.folder.Locate(file.Path), file.Size)
	}
	var passed int64
	for file, open := range ahead.Map(slices.Values(files), filesAhead, preload) {
		m := &meter{position: r.Position}
		if err := r.settle(ctx, file, m, r.searchFile(ctx, file, open, m)); err != nil {
			return err
		}
		passed += file.Size
		r.Position.bytes.Store(passed)
		r.Position.files.Add(1)
	}
	return nil
}

func (r *shardRun) searchFile(ctx context.Context, file folder.File, open storage.Opener, m *meter) error {
	if file.Error != "" {
		return errors.New(file.Error)
	}
	content, err := open()
	if err != nil {
		return m.note(err)
	}
	defer content.Close() //nolint:errcheck // only read
	defer m.stop()
	found, err := r.engine.searchFile(ctx, file, meteredReader{m, content}, r.result)
	r.tally.Records += found.records
	r.summary.BlindSpots.Add(found.blindSpots)
	if found.passedOver {
		r.summary.PassedOver = append(r.summary.PassedOver, file.Path)
	}
	return err
}

// settle records the error of a file if the file is to blame, and otherwise returns it.
func (r *shardRun) settle(ctx context.Context, file folder.File, m *meter, err error) error {
	if fatal := cmp.Or(context.Cause(ctx), r.result.Err()); fatal != nil {
		return fatal
	}
	if _, isCard := errors.AsType[scan.EngineError](err); isCard {
		return err
	}
	if cause := m.fault(); cause != nil {
		err = cause
		if errors.Is(err, io.ErrUnexpectedEOF) {
			err = errCutOff
		}
		if !storage.IsLasting(err) && !r.Persistent {
			return fmt.Errorf("%s: %w", file.Path, err)
		}
		r.metUnreadable = true
	}
	if err == nil {
		return nil
	}
	if fault, ok := errors.AsType[*fs.PathError](err); ok {
		err = fault.Err
	}
	failure := folder.Failure{Path: file.Path, Reason: err.Error()}
	r.summary.Failures = append(r.summary.Failures, failure)
	r.tally.Fail(failure)
	return nil
}

var errCutOff = errors.New("the download was cut off")
