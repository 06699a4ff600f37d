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
	// These bound what inspections cost at one time: each thread has a ring of its own.
	maxInspections      = 4
	maxInspectedThreads = 4
	maxInspectionTime   = 1500 * time.Millisecond

	inspectionFrequency    = 1500
	maxInspectionFrequency = 10_000
	// An inspection goes on until it should have wantedSigns samples in the suspect code.
	wantedSigns          = 10
	minInspectionSamples = 100
)

// An inspection samples a suspect in full, with registers and stacks, for a short time.
type inspection struct {
	*sampling.Inspection
	subject *subject
	process report.Process // described while it still runs
	wanted  uint64
	began   time.Time
}

func (w *watcher) inspectionOf(s *subject) *inspection {
	if i := slices.IndexFunc(w.inspections, func(in *inspection) bool { return in.subject == s }); i >= 0 {
		return w.inspections[i]
	}
	return nil
}

func (w *watcher) considerInspection(s *subject) {
	now := time.Now()
	isFree := len(w.inspections) < maxInspections && w.inspectionOf(s) == nil
	if s.isExempt || !isFree || !w.budget.allows(s.signs.suspicion(now), now) {
		return
	}
	w.budget.spent = now
	threads := s.signs.suspects()
	threads = threads[:min(len(threads), maxInspectedThreads)]
	frequency := sampling.AllowedFrequency(min(frequencyFor(inspectionFrequency, s.share), maxInspectionFrequency))
	// The ring need only hold what the process yields in real time.
	interval := 2 * inspectionTick * inspectionFrequency / time.Duration(max(frequency, inspectionFrequency))
	started, err := sampling.NewInspection(w.binaries, s.pid, threads, frequency, interval)
	if err != nil {
		w.refuse(s, err)
		return
	}
	w.totals.Looks++
	if w.binariesOpened.IsZero() {
		w.binariesOpened = now
	}
	w.inspections = append(w.inspections, &inspection{
		Inspection: started,
		subject:    s,
		process:    describe(s.pid),
		wanted:     max(minInspectionSamples, uint64(wantedSigns/s.signs.share())),
		began:      now,
	})
}

func (w *watcher) pollInspections() error {
	for _, in := range slices.Clone(w.inspections) {
		if in.Poll() >= in.wanted || time.Since(in.began) > maxInspectionTime {
			if err := w.finish(in); err != nil {
				return err
			}
		}
	}
	return nil
}

// A loopKey is the same for a loop in every inspection of a process that gives it the same verdict.
type loopKey struct {
	object   string
	header   uint64
	isAttack bool
}

func keyOf(probe profile.Probe) loopKey {
	key := loopKey{header: probe.Node.Scope.Header, isAttack: probe.InnocentReading == "" && !probe.Technique.IsHalf()}
	if file := probe.Node.Scope.Graph.File; file != nil {
		key.object = file.Path
	}
	return key
}

// wasAlerted lets a suspicious loop have a second alert, if it proves to be an attack.
func (s *subject) wasAlerted(probe profile.Probe) bool {
	key := keyOf(probe)
	asAttack := key
	asAttack.isAttack = true
	return s.alerted[key] || s.alerted[asAttack]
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

func (w *watcher) finish(in *inspection) error {
	s := in.subject
	w.inspections = slices.DeleteFunc(w.inspections, func(other *inspection) bool { return other == in })
	s.signs.settle(time.Now())
	p, err := in.Finish()
	if err != nil {
		return err
	}
	p.Probes = slices.DeleteFunc(p.Probes, s.wasAlerted)
	if len(p.Probes) == 0 {
		return nil
	}
	if s.alerted == nil {
		s.alerted = map[loopKey]bool{}
	}
	s.signs.rest = lastRest // only a new place could earn another alert
	for _, probe := range p.Probes {
		s.alerted[keyOf(probe)] = true
	}
	for _, finding := range findings.Draw(probesOnly(p)).Findings {
		alert, err := newAlert(in.process, &finding)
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
