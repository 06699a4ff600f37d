package watch

import (
	"slices"
	"time"

	"github.com/pinspot/pinspot/locate/internal/judge/findings"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/sample/sampling"
	"github.com/pinspot/pinspot/locate/report"
)

const (
	maxLooks       = 4
	maxLookThreads = 4
	maxLookTime    = 1500 * time.Millisecond

	lookFrequency    = 1500
	maxLookFrequency = 10_000
	// A look goes on until it should have wantedSigns samples in the suspect code.
	wantedSigns    = 10
	minLookSamples = 100
)

// A look is a close one, in progress.
type look struct {
	*sampling.Look
	subject *subject
	process report.Process // described while it still runs
	wanted  uint64
	began   time.Time
}

func (w *watcher) lookAt(s *subject) *look {
	if i := slices.IndexFunc(w.looks, func(l *look) bool { return l.subject == s }); i >= 0 {
		return w.looks[i]
	}
	return nil
}

func (w *watcher) considerLook(s *subject) {
	now := time.Now()
	if s.isExempt || len(w.looks) == maxLooks || w.lookAt(s) != nil || !w.budget.allow(s.record.suspicion(now), now) {
		return
	}
	threads := s.record.suspects()
	frequency := sampling.AllowedFrequency(min(frequencyFor(lookFrequency, s.share), maxLookFrequency))
	// The ring need only hold what the process yields in real time.
	interval := 2 * lookTick * lookFrequency / time.Duration(max(frequency, lookFrequency))
	started, err := sampling.NewLook(w.binaries, s.pid, threads[:min(len(threads), maxLookThreads)], frequency, interval)
	if err != nil {
		w.refuse(s, err)
		return
	}
	if w.totals.Looks++; w.shelved.IsZero() {
		w.shelved = now
	}
	w.looks = append(w.looks, &look{started, s, describe(s.pid), max(minLookSamples, uint64(wantedSigns/s.record.share())), now})
}

func (w *watcher) pollLooks() error {
	for _, l := range slices.Clone(w.looks) {
		if l.Poll() >= l.wanted || time.Since(l.began) > maxLookTime {
			if err := w.finish(l); err != nil {
				return err
			}
		}
	}
	return nil
}

// A loopKey is the same for a loop in every look at a process.
type loopKey struct {
	object string
	header uint64
}

func keyOf(probe profile.Probe) loopKey {
	key := loopKey{header: probe.Node.Scope.Header}
	if file := probe.Node.Scope.Graph.File; file != nil {
		key.object = file.Path
	}
	return key
}

// probesOnly spares the debug information of the other functions from being read.
func probesOnly(p *profile.Profile) *profile.Profile {
	pruned := &profile.Profile{Tree: profile.NewTree("")}
	var copyPath func(*profile.Node) *profile.Node
	copyPath = func(node *profile.Node) *profile.Node {
		if node.Scope == nil {
			return pruned.Tree.Root
		}
		return pruned.Tree.Child(copyPath(node.Parent), node.Scope)
	}
	for _, probe := range p.Probes {
		probe.Node = copyPath(probe.Node)
		pruned.Probes = append(pruned.Probes, probe)
	}
	return pruned
}

func (w *watcher) finish(l *look) error {
	s := l.subject
	w.looks = slices.DeleteFunc(w.looks, func(other *look) bool { return other == l })
	s.record.settle(time.Now())
	p, err := l.Finish()
	if err != nil {
		return err
	}
	if p.Probes = slices.DeleteFunc(p.Probes, func(probe profile.Probe) bool { return s.alerted[keyOf(probe)] }); len(p.Probes) == 0 {
		return nil
	}
	if s.alerted == nil {
		s.alerted = map[loopKey]bool{}
	}
	s.record.rest = lastRest // only a new place could earn another alert
	for _, probe := range p.Probes {
		s.alerted[keyOf(probe)] = true
	}
	for _, finding := range findings.Draw(probesOnly(p)).Findings {
		alert, err := newAlert(l.process, &finding)
		if err != nil {
			w.Warn(err.Error())
			continue
		}
		w.totals.Alerts++
		if err := w.Alert(alert); err != nil {
			return err
		}
	}
	return nil
}
