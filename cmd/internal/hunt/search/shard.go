package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/pinspot/pinspot/cmd/internal/ahead"
	"github.com/pinspot/pinspot/cmd/internal/hunt/archive"
	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
	"github.com/pinspot/pinspot/cmd/internal/hunt/storage"
	"github.com/pinspot/pinspot/cmd/internal/scan"
	"github.com/pinspot/pinspot/internal/input"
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
	archives, err := s.archivesOf(ctx, attempt.Plan)
	if err != nil {
		return folder.Tally{}, err
	}
	result, err := s.folder.NewResult(attempt.Shard)
	if err != nil {
		return folder.Tally{}, err
	}
	defer result.Close()

	run := shardRun{
		Attempt: attempt, manifest: &s.folder.Manifest, engine: s.engine, archives: archives,
		result: result, tally: folder.Tally{Amount: shard.Amount()},
	}
	if shard.Range != nil {
		err = run.searchRange(ctx, shard.Files[0], *shard.Range)
	} else {
		err = run.searchFiles(ctx, shard.Files)
	}
	if err == nil && run.unreadable != nil {
		err = archives.CheckReach(ctx, run.unreadable)
	}
	if err != nil {
		s.archives.Store(nil)
		return folder.Tally{}, err
	}
	run.tally.Records = result.Records()
	run.summary.Hints = s.engine.hints()
	run.summary.Unread = folder.OmissionsOf(&run.unread)
	return run.tally, result.Commit(ctx, run.summary)
}

type shardRun struct {
	Attempt
	manifest   *folder.Manifest
	engine     engine
	archives   *archive.Set
	result     *folder.Result
	summary    folder.Summary
	tally      folder.Tally
	unread     input.Ledger
	unreadable []folder.Path
}

func (r *shardRun) searchFiles(ctx context.Context, files []folder.File) error {
	preload := func(file folder.File) archive.Opener {
		if file.Error != "" {
			return nil
		}
		return r.archives.Preload(ctx, file)
	}
	var passed int64
	for file, open := range ahead.Map(slices.Values(files), filesAhead, preload) {
		m := &meter{position: r.Position}
		failures, err := r.searchFile(ctx, file, open, m)
		if err := r.settle(ctx, file, m, failures, err); err != nil {
			return err
		}
		passed += file.Size
		r.Position.bytes.Store(passed)
		r.Position.files.Add(1)
	}
	return nil
}

func (r *shardRun) searchFile(ctx context.Context, file folder.File, open archive.Opener, m *meter) ([]folder.Failure, error) {
	if file.Error != "" {
		return nil, errors.New(file.Error)
	}
	content, err := open()
	if err != nil {
		return nil, m.note(err)
	}
	defer content.Close() //nolint:errcheck // only read
	defer m.stop()
	source := m.around(content.Reader)
	if _, isSection := source.(*io.SectionReader); r.manifest.Deep && !isSection {
		section, spooled, err := spool(source)
		if err != nil {
			return nil, m.note(err)
		}
		defer spooled.Close() //nolint:errcheck // nothing in it is kept
		source = m.around(section)
	}
	found, err := r.engine.searchFile(ctx, file, source, r.result, &r.unread)
	r.summary.BlindSpots.Add(found.blindSpots)
	if found.passedOver {
		r.summary.PassedOver = append(r.summary.PassedOver, file.Path)
	}
	return found.failures, cmp.Or(m.note(content.Verify()), err)
}

// settle records the failures and the error of a file if the file is to blame, and otherwise returns why not.
func (r *shardRun) settle(ctx context.Context, file folder.File, m *meter, failures []folder.Failure, err error) error {
	if fatal := cmp.Or(context.Cause(ctx), r.result.Err()); fatal != nil {
		return fatal
	}
	if _, isCard := errors.AsType[scan.EngineError](err); isCard {
		return err
	}
	if cause := m.fault(); cause != nil {
		failures = nil // which may be what the engine made of the fault
		err = cause
		if errors.Is(err, io.ErrUnexpectedEOF) {
			err = errCutOff
		}
		if !storage.IsLasting(err) && !r.Persistent {
			return fmt.Errorf("%s: %w", file.Path, err)
		}
		if !errors.Is(err, storage.ErrChanged) {
			r.unreadable = append(r.unreadable, file.Path)
		}
	}
	if err != nil {
		failures = append(failures, folder.Failure{Path: file.Path, Reason: storage.Bare(err).Error()})
	}
	r.summary.Failures = append(r.summary.Failures, failures...)
	for _, failure := range failures {
		r.tally.Fail(failure)
	}
	return nil
}

var errCutOff = errors.New("the download was cut off")
