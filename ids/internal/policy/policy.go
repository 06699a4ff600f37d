// Package policy decides which matches become alerts. It holds all state that reaches across flows:
// xbits, thresholds, tags and the sets that rules change. It sees the matches of all workers, in packet order.
package policy

import (
	"time"

	"github.com/pinspot/pinspot/ids/internal/dataset"
	"github.com/pinspot/pinspot/ids/internal/detect"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/packet"
	"github.com/pinspot/pinspot/ids/internal/rule"
	"github.com/pinspot/pinspot/ids/internal/setting"
	"github.com/pinspot/pinspot/ids/internal/span"
)

// A Match is a rule that has matched.
type Match struct {
	Rule      *rule.Rule
	State     *detect.State
	Tuple     packet.Tuple
	Time      int64
	Flow      uint64 // the flow's serial, or 0
	WholeFlow bool
	First     bool // of its packet's matches
}

// A key names a variable or a counter of some hosts.
type key struct {
	name rule.Name
	id   rule.ID
	a, b span.Point
	pair bool
	nth  int // of a rule's thresholds
}

// flowState is what is held here for one flow.
type flowState struct {
	variables map[rule.Name]uint32
	counters  map[key]*counter
	passed    bool
}

// A Policy serves one run, on one goroutine.
type Policy struct {
	Hits       limit.Hits
	Suppressed uint64 // alerts that a threshold held back

	mostAlerts int // on one packet

	bits     table[key, struct{}]
	counters table[key, counter]
	tags     table[packet.Tuple, tag]
	tagsEnd  int64 // when the last of them expires
	flows    map[uint64]*flowState
	sets     *dataset.Store
	program  *detect.Program // whose sets are open

	// The packet in hand.
	match  *Match
	passed bool
	alerts int
}

// New returns a policy without state. Sets are read from a folder and saved to it, unless its name is empty.
func New(settings setting.Values, stateFolder string) *Policy {
	p := &Policy{mostAlerts: settings.Int(setting.AlertsPerPacket), flows: map[uint64]*flowState{}}
	p.bits.hits, p.counters.hits, p.tags.hits = &p.Hits, &p.Hits, &p.Hits
	p.sets = dataset.NewStore(stateFolder, &p.Hits)
	return p
}

// Admit applies a match, and reports whether it raises an alert.
func (p *Policy) Admit(m *Match) bool {
	p.match = m
	if m.First {
		state := p.flows[m.Flow]
		p.passed, p.alerts = state != nil && state.passed, 0
	}
	if p.passed || !p.applyState(m.State) {
		return false
	}
	if m.Rule.Bypasses && m.Flow != 0 {
		p.flow().passed = true
	}
	for i := range m.Rule.Thresholds {
		if !p.lets(i) {
			p.Suppressed++
			return false
		}
	}
	for _, t := range m.Rule.Tags {
		p.startTag(t)
	}
	p.passed = m.Rule.Action == rule.Pass
	if p.passed && m.WholeFlow && m.Flow != 0 {
		p.flow().passed = true
	}
	switch {
	case m.Rule.Silent:
	case p.alerts == p.mostAlerts:
		p.Hits[limit.AlertsPerPacket]++
	default:
		p.alerts++
		return true
	}
	return false
}

func (p *Policy) applyState(state *detect.State) bool {
	for i := range state.Conditions {
		if !state.Conditions[i].Holds(store{p}) {
			return false
		}
	}
	for i := range state.Lookups {
		if !p.passes(&state.Lookups[i]) {
			return false
		}
	}
	for i := range state.Effects {
		state.Effects[i].Apply(store{p})
	}
	return true
}

// Forget drops all that belongs to hosts, for when time starts afresh.
func (p *Policy) Forget() {
	clear(p.bits.entries)
	clear(p.counters.entries)
	clear(p.tags.entries)
	p.tagsEnd = 0
}

// EndFlow forgets a flow.
func (p *Policy) EndFlow(serial uint64) { delete(p.flows, serial) }

// flow returns the state of the match's flow. Without a flow, nothing is remembered.
func (p *Policy) flow() *flowState {
	state := p.flows[p.match.Flow]
	if state == nil {
		state = &flowState{variables: map[rule.Name]uint32{}, counters: map[key]*counter{}}
		if p.match.Flow != 0 {
			p.flows[p.match.Flow] = state
		}
	}
	return state
}

// hosts returns the key of the hosts on one side of the match. A pair has no order.
func (p *Policy) hosts(side rule.Side) key {
	switch src, dst := p.match.Tuple.Src, p.match.Tuple.Dst; {
	case side == rule.BySource:
		return key{a: src}
	case side == rule.ByDestination:
		return key{a: dst}
	case side == rule.ByPair && src.Less(dst):
		return key{a: src, b: dst, pair: true}
	case side == rule.ByPair:
		return key{a: dst, b: src, pair: true}
	}
	return key{}
}

// store implements rule.Store for the match in hand.
type store struct{ *Policy }

func (s store) key(v rule.Variable) key {
	k := s.hosts(v.Owner)
	k.name = v.Name
	return k
}

func (s store) Get(v rule.Variable) (value uint32, isSet bool) {
	if v.Owner != rule.ByFlow {
		return 1, s.bits.get(s.key(v), s.match.Time) != nil
	}
	if state := s.flows[s.match.Flow]; state != nil {
		value, isSet = state.variables[v.Name]
	}
	return value, isSet
}

func (s store) Set(v rule.Variable, value uint32, lifetime time.Duration) {
	if v.Owner == rule.ByFlow {
		s.flow().variables[v.Name] = value
	} else {
		s.bits.put(s.key(v), s.match.Time, lifetime)
	}
}

func (s store) Unset(v rule.Variable) {
	if v.Owner == rule.ByFlow {
		delete(s.flow().variables, v.Name)
	} else {
		delete(s.bits.entries, s.key(v))
	}
}
