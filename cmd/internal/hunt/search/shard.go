package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/pinspot/pinspot/cmd/internal/ahead"
	"github.com/pinspot/pinspot/cmd/internal/hunt/archive"
	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
	"github.com/pinspot/pinspot/cmd/internal/hunt/storage"
	"github.com/pinspot/pinspot/internal/backend"
	"github.com/pinspot/pinspot/internal/input"
)

// Attempt is one try at a bundle of shards.
type Attempt struct {
	Bundle   int
	Position *Position
	// Persistent says that earlier attempts have failed. A file whose error might pass now fails
	// alone, and no longer takes its shard with it.
	Persistent bool
}

// Search searches the shards of a bundle and stores their results. A file that is unreadable or corrupt is
// part of a result. An error means that nothing is known to be stored, and that another attempt may do better.
func (s *Searcher) Search(ctx context.Context, attempt Attempt) (folder.Tally, error) {
	bundle, err := s.folder.Bundle(ctx, attempt.Bundle)
	if err != nil {
		return folder.Tally{}, err
	}
	var runErr error
	runs := func(yield func(*shardRun) bool) {
		for i := range bundle.Count {
			var run *shardRun
			run, runErr = s.runShard(ctx, bundle.First+i, attempt)
			if runErr != nil || !yield(run) {
				return
			}
		}
	}
	commit := func(run *shardRun) error {
		defer run.result.Close()
		return run.result.Commit(ctx, run.summary)
	}
	sum := folder.Tally{Amount: folder.Amount{Bundled: bundle.Count - 1}}
	var commitErr error
	for run, err := range ahead.Map(runs, commitsAhead, commit) {
		commitErr = cmp.Or(commitErr, err)
		sum.Add(run.tally)
	}
	return sum, cmp.Or(runErr, commitErr)
}

// commitsAhead keeps a bundle's search from waiting for the disk after each shard.
const commitsAhead = 4

// runShard returns a run that has ended, whose result is yet to be committed and closed.
func (s *Searcher) runShard(ctx context.Context, number int, attempt Attempt) (*shardRun, error) {
	shard, err := s.folder.Shard(ctx, number)
	if err != nil {
		return nil, err
	}
	archives, err := s.currentArchives(ctx)
	if err != nil {
		return nil, err
	}
	result, err := s.folder.NewResult(number)
	if err != nil {
		return nil, err
	}
	run := &shardRun{
		Attempt: attempt, manifest: &s.folder.Manifest, engine: s.engine, threads: s.threads, archives: archives,
		result: result, tally: folder.Tally{Amount: shard.Amount()},
	}
	if err := cmp.Or(run.search(ctx, shard), context.Cause(ctx)); err != nil {
		result.Close()
		s.archives.Store(nil)
		return nil, err
	}
	return run, nil
}

type shardRun struct {
	Attempt
	manifest   *folder.Manifest
	engine     engine
	threads    int
	archives   *archive.Set
	result     *folder.Result
	summary    folder.Summary
	tally      folder.Tally
	unread     input.Ledger
	unreadable []folder.Path
}

func (r *shardRun) search(ctx context.Context, shard folder.Shard) (err error) {
	if shard.Range != nil {
		err = r.searchRange(ctx, shard.Files[0], *shard.Range)
	} else {
		err = r.searchFiles(ctx, shard.Files)
	}
	if err == nil && r.unreadable != nil {
		err = r.archives.CheckReach(ctx, r.unreadable)
	}
	r.tally.Records = r.result.Records()
	r.summary.Hints = r.engine.hints()
	r.summary.Unread = folder.OmissionsOf(&r.unread)
	return err
}

func (r *shardRun) searchFiles(ctx context.Context, files []folder.File) error {
	passed := r.Position.bytes.Load()
	for file, open := range r.prepared(ctx, files) {
		if err := r.addFile(ctx, file, open); err != nil {
			return err
		}
		passed += file.Size
		r.Position.bytes.Store(passed)
		r.Position.files.Add(1)
	}
	return nil
}

func (r *shardRun) addFile(ctx context.Context, file folder.File, open archive.Opener) error {
	if file.IsSearched {
		_, err := io.WriteString(r.result, file.Records)
		return err
	}
	m := &meter{position: r.Position}
	failures, err := r.searchFile(ctx, file, open, m)
	return r.settle(ctx, file, m, failures, err)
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
	if backend.IsCardError(err) {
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
