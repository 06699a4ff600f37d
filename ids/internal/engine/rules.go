package engine

import (
	"sync/atomic"

	"github.com/pinspot/pinspot/ids/internal/detect"
	"github.com/pinspot/pinspot/internal/backend"
)

// loadedRules is a program with its literals on a back end. After a reload, the old one lives until the
// last batch that was given it is done.
type loadedRules struct {
	program *detect.Program
	screen  *backend.Screen
	users   atomic.Int64
}

func (e *Engine) load(program *detect.Program) (*loadedRules, error) {
	screen, err := program.OpenScreen(e.backend, e.options.Workers)
	if err != nil {
		return nil, err
	}
	l := &loadedRules{program: program, screen: screen}
	l.users.Store(1)
	return l, nil
}

func (l *loadedRules) release() error {
	if l.users.Add(-1) > 0 {
		return nil
	}
	return l.screen.Close()
}
