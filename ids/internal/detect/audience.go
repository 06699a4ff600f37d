package detect

import (
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/packet"
	"github.com/pinspot/pinspot/ids/internal/rule"
)

// An audience numbers the rules with one header and one direction. Thousands of rules have a few hundred, and a
// flow's packets all fit the same ones, so most candidates are dropped without a look at their rules.
type audience int32

// undecided is for the rules whose header must be tested each time.
const undecided audience = 0

type audienceKey struct {
	header    string
	ways      app.Ways
	protocols app.Protocols
}

// audiences says which a program's rules have.
type audiences struct {
	ofRule []audience
	models []*rule.Rule // one rule of each
	known  map[audienceKey]audience
}

func newAudiences(rules int) audiences {
	return audiences{make([]audience, rules), []*rule.Rule{undecided: nil}, map[audienceKey]audience{}}
}

func (a *audiences) add(r *rule.Rule, index int32) {
	if r.Services != 0 { // which depend on the state of the stream too
		return
	}
	header, _, _ := strings.Cut(r.Text, "(")
	key := audienceKey{header, r.Ways, r.Protocols}
	if a.known[key] == undecided {
		a.known[key] = audience(len(a.models))
		a.models = append(a.models, r)
	}
	a.ofRule[index] = a.known[key]
}

// A sender is all of an inspection that decides whether an audience fits it.
type sender struct {
	tuple    packet.Tuple
	protocol *app.Protocol
	hasPorts bool
}

// An audienceMemo remembers, for one direction, which audiences fit the latest sender.
type audienceMemo struct {
	sender  sender
	epoch   uint64   // even, and new for each sender
	answers []uint64 // the epoch of each, plus one if it fits
}

// dropUnfit removes the candidates whose header does not fit.
func (m *audienceMemo) dropUnfit(candidates []int32, s *subject, a *audiences) []int32 {
	if now := (sender{s.tuple, s.Protocol, s.hasPorts()}); now != m.sender {
		m.sender = now
		m.epoch += 2
	}
	kept := candidates[:0]
	for _, index := range candidates {
		number := a.ofRule[index]
		answer := &m.answers[number]
		if *answer < m.epoch {
			*answer = m.epoch + truth(number == undecided || s.screenHeader(a.models[number]) == Matched)
		}
		if *answer > m.epoch {
			kept = append(kept, index)
		}
	}
	return kept
}
