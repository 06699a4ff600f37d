package cli

import (
	"context"
	"errors"
	"io/fs"
	"iter"
	"runtime"

	"golang.org/x/sync/semaphore"

	"github.com/pinspot/pinspot/cmd/internal/ahead"
	"github.com/pinspot/pinspot/internal/input"
	"github.com/pinspot/pinspot/locate"
)

// filesAhead is so many that one large file does not idle the other cores.
const filesAhead = 1024

// An inspection is a file with its report, or with the reason why it has none.
type inspection struct {
	file   input.File
	report *locate.Report
	err    error
}

// inspectAll inspects files on every core, and yields the results in the order of the walk. Once ctx is
// done, it ends with the files that were under way.
func inspectAll(ctx context.Context, paths []string) iter.Seq[inspection] {
	return func(yield func(inspection) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		cores := semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0)))
		inspectInTurn := func(listed inspection) *inspection {
			if err := cores.Acquire(ctx, 1); err != nil {
				return nil
			}
			defer cores.Release(1)
			if listed.err == nil {
				listed.report, listed.err = inspectFile(listed.file)
			}
			return &listed
		}
		for _, result := range ahead.Map(listFiles(ctx, paths), filesAhead, inspectInTurn) {
			if result != nil && !yield(*result) {
				return
			}
		}
	}
}

func listFiles(ctx context.Context, paths []string) iter.Seq[inspection] {
	return func(yield func(inspection) bool) {
		for file, err := range input.Files(paths, input.Options{CommandLine: true}) {
			if ctx.Err() != nil || !yield(inspection{file: file, err: err}) {
				return
			}
		}
	}
}

func inspectFile(file input.File) (*locate.Report, error) {
	// Opening a pipe would wait for ever, and an ELF file cannot be read from start to end.
	if file.IsStdin || file.Size() == input.UnknownSize {
		return nil, &fs.PathError{Op: "inspect", Path: file.Name, Err: errors.New("not a regular file")}
	}
	return locate.InspectFile(file.Name)
}
