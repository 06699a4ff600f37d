package hotloop

import (
	"github.com/pinspot/pinspot/locate/internal/judge/probe"
	"github.com/pinspot/pinspot/locate/internal/sample/space"
	"github.com/pinspot/pinspot/locate/internal/technique"
)

const (
	// A premise is checked after premiseInterval samples, and then at intervals that double.
	premiseInterval = 8
	// minChanges leaves out the one change of memory that is freed when the loop ends.
	minChanges = 2
)

// premises watch the words that replays took for constant, since a replay sees no other thread write.
type premises map[premiseKey]*premise

type premiseKey struct {
	probeKey
	pid int
}

type premise struct {
	words             map[uint64]*word // by address
	isOfEachWord      bool
	samples, interval int // since the last check, and up to the next
}

type word struct {
	held    [8]byte
	changes int
}

func (all premises) add(s *space.Space, assumed probe.Premise) {
	key := premiseKey{keyOf(&assumed.Probe), s.PID}
	if all[key] != nil {
		return
	}
	p := &premise{words: map[uint64]*word{}, isOfEachWord: assumed.IsOfEachWord, interval: premiseInterval}
	for _, addr := range assumed.Words[:min(len(assumed.Words), technique.MaxSetSize)] {
		w := &word{}
		if s.Read(addr, w.held[:]) == len(w.held) {
			p.words[addr] = w
		}
	}
	all[key] = p
}

// checkPremises takes a sample of a process, and notes the probes whose lines turn out to be written.
func (r *replayEvidence) checkPremises(s *space.Space) {
	for key, p := range r.premises {
		if key.pid != s.PID || !p.isDue() {
			continue
		}
		live := p.liveWords(s)
		switch {
		case live == 0:
		case technique.MinLiveShare.IsReached(live, uint64(len(p.words))):
			r.ordinary[key.probeKey] = true
		case p.isOfEachWord:
			r.hasLiveLine[key.probeKey] = true
		}
	}
}

func (p *premise) isDue() bool {
	p.samples++
	if p.samples < p.interval {
		return false
	}
	p.samples = 0
	p.interval *= 2
	return true
}

// liveWords reads the words again, and counts those that keep changing.
func (p *premise) liveWords(s *space.Space) (live uint64) {
	for addr, w := range p.words {
		now := w.held
		if s.Read(addr, now[:]) == len(now) && now != w.held {
			w.held = now
			w.changes++
		}
		if w.changes >= minChanges {
			live++
		}
	}
	return live
}
