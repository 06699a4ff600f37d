package cli

import (
	"os"
	"sync"
	"syscall"

	"github.com/pinspot/pinspot/locate"
)

// hardLinks spares a sweep from judging a clean file again under each of its names, of which a
// driver or a multi-call program has dozens. The zero value is ready, for any number of goroutines.
type hardLinks struct{ byFile sync.Map }

// A linkedFile is a file, and how it is inspected.
type linkedFile struct {
	device, inode uint64
	inspector     locate.Inspector
}

type linkedResult struct {
	once   sync.Once
	report *locate.Report
}

// inspect calls judge, unless another name of the file has been found clean.
func (h *hardLinks) inspect(path string, inspector locate.Inspector, judge func() (*locate.Report, error)) (r *locate.Report, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	status := info.Sys().(*syscall.Stat_t)
	if status.Nlink == 1 {
		return judge()
	}
	key := linkedFile{uint64(status.Dev), status.Ino, inspector} //nolint:unconvert // it is narrower on macOS
	stored, _ := h.byFile.LoadOrStore(key, &linkedResult{})
	first := stored.(*linkedResult)
	isJudged := false
	first.once.Do(func() {
		r, err = judge()
		isJudged = true
		if err == nil && r.Verdict == locate.Clean {
			first.report = &locate.Report{Verdict: r.Verdict, Programs: r.Programs, Skimmed: r.Skimmed}
		}
	})
	switch {
	case isJudged:
		return r, err
	case first.report == nil: // what else is said of a file holds its name
		return judge()
	}
	same := *first.report
	same.Path = path
	return &same, nil
}
