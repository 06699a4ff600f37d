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

// An inspection is a file with its report, or with an error, or with both.
type inspection struct {
	file   input.File
	report *locate.Report
	err    error
}

// inspectAll inspects files on every core, and yields the results in the order of the walk. Once ctx is
// done, it ends with the file that it was waiting for.
func inspectAll(ctx context.Context, paths []string, isDeep bool) iter.Seq[inspection] {
	links := &hardLinks{}
	inspect := func(listed inspection) inspection { return listed.run(ctx, isDeep, links) }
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

func (i inspection) run(ctx context.Context, isDeep bool, links *hardLinks) inspection {
	switch {
	case i.err != nil:
	case i.file.IsStdin:
		i.err = &fs.PathError{Op: "inspect", Path: i.file.Name, Err: errors.New("not a regular file")}
	default:
		inspector := locate.Inspector{Skim: !isDeep && !i.file.Given}
		judge := func() (*locate.Report, error) { return inspector.InspectFile(ctx, i.file.Name) }
		i.report, i.err = links.inspect(i.file.Name, inspector, judge)
	}
	return i
}
