package engine

import (
	"errors"
	"sync/atomic"

	"github.com/pinspot/pinspot/ids/internal/detect"
	"github.com/pinspot/pinspot/internal/backend"
)

// loadedRules is a program with its matchers on a back end. After a reload, the old one lives until the
// last batch that was given it is done.
type loadedRules struct {
	program  *detect.Program
	scanners []detect.Scanner
	closers  []*backend.Scanner
	chunk    int // the bytes that one scan should get
	users    atomic.Int64
}

func load(program *detect.Program, on *backend.Backend) (*loadedRules, error) {
	const usualChunk = 256 << 10
	l := &loadedRules{program: program, chunk: usualChunk}
	l.users.Store(1)
	for _, matcher := range program.Matchers() {
		scanner, err := on.Prepare(matcher)
		if err != nil {
			return nil, errors.Join(err, l.release())
		}
		l.scanners, l.closers, l.chunk = append(l.scanners, scanner), append(l.closers, scanner), scanner.ChunkSize()
	}
	return l, nil
}

func (l *loadedRules) release() (err error) {
	if l.users.Add(-1) == 0 {
		for _, scanner := range l.closers {
			err = errors.Join(err, scanner.Close())
		}
	}
	return err
}
