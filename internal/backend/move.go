package backend

import (
	"fmt"
	"runtime"
	"sync"
)

// A move is Auto's way to the GPU for one set of patterns, in two steps.
type move struct{ building, loading sync.Once }

// consider takes the next step, if that pays. Both steps may use all cores, so the other callers wait
// for them. Nobody waits for the driver, which may take seconds.
func (m *move) consider(b *Backend, patterns int, build, load func()) {
	if !b.forecast.isPromising() {
		return
	}
	b.startSurvey()
	if !b.forecast.repaysStart(patterns) {
		return
	}
	m.building.Do(func() {
		b.startCards()
		build()
	})
	if !b.answered.Load() {
		runtime.Gosched() // or the callers, which fill the cores, starve the cards' start
		return
	}
	m.loading.Do(load)
}

// isTiming reports whether calls on the CPU are evidence for Auto.
func (b *Backend) isTiming() bool { return b.options.Kind == Auto && b.mayUse }

func (b *Backend) warnOfRetreat(err error) {
	b.warn(fmt.Errorf("%w; scanning on the CPU instead", err))
}
