package cli

import (
	"context"
	"errors"
	"io/fs"
	"iter"
	"runtime"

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
// done, it ends with the file that it was waiting for.
func inspectAll(ctx context.Context, paths []string) iter.Seq[inspection] {
	return func(yield func(inspection) bool) {
		for _, result := range ahead.MapOn(runtime.GOMAXPROCS(0), listFiles(ctx, paths), filesAhead, inspect) {
			if !yield(result) || ctx.Err() != nil {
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

func inspect(listed inspection) inspection {
	file := listed.file
	switch {
	case listed.err != nil:
	case file.IsStdin || file.Size() == input.UnknownSize: // an ELF file cannot be read from start to end
		listed.err = &fs.PathError{Op: "inspect", Path: file.Name, Err: errors.New("not a regular file")}
	default:
		listed.report, listed.err = locate.InspectFile(file.Name)
	}
	return listed
}
