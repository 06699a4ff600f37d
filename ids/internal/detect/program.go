// Package detect matches rules against the inspections of a batch.
//
// A rule's best literal goes into the matcher of its buffer. All buffers of a batch are scanned first,
// on the CPU or a GPU, and a rule is evaluated only where its literal hit. The few rules without one
// are found by port, by address or by the buffer that they inspect.
package detect

import (
	"cmp"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/dataset"
	"github.com/pinspot/pinspot/ids/internal/rule"
)

// A Program is compiled rules. It is safe to share.
type Program struct {
	Wanted  app.BufferSet // the buffers that rules read
	Watched app.Protocols // whose events they ask for

	ChangingSets []*dataset.Set // which are left to the stage after the workers
	unlogs       bool           // some rule keeps transactions out of the log

	rules     []entry // in the order in which they run
	byID      map[uint64]int32
	audiences audiences

	literalSets   []*literalSet
	byLiteral     [][]int32
	payloadRoutes [numPayloadForms][2]payloadRoutes
	bufferRoutes  [][2]route // by the index of the buffer

	// Rules that the prefilter does not know.
	perFlow, perRecognition, perPacket, perPayload directory
	byBuffer                                       [][2][]int32
	everyView                                      [2][]int32
	unindexed                                      int // how many of them no address, port or size narrows down either
}

// An entry is a rule with what the compiler has learnt about it.
type entry struct {
	*rule.Rule
	key              rule.Option   // its literal's
	isScreened       bool          // by its audience, before it is tried
	needsOnlySession bool          // its one test is flow:established
	floating         bool          // it matches the same wherever a chunk of stream starts
	raw              *rule.Section // the part on payload of a rule for transactions, if it can be tried alone
	defers           bool          // it uses one of the ChangingSets
	local            State
	shared           State
}

// Compile compiles rules.
func Compile(rules []*rule.Rule) (*Program, error) { return compile(rules, true) }

// CompilePlain makes a program that evaluates every rule on everything: the twin of Compile, for tests.
func CompilePlain(rules []*rule.Rule) (*Program, error) { return compile(rules, false) }

func compile(rules []*rule.Rule, prefilter bool) (*Program, error) {
	p := &Program{
		rules:        make([]entry, len(rules)),
		byID:         make(map[uint64]int32, len(rules)),
		audiences:    newAudiences(len(rules)),
		bufferRoutes: make([][2]route, app.MaxBuffers),
		byBuffer:     make([][2][]int32, app.MaxBuffers),
	}
	shared := sharedVariables(rules)
	for i, r := range inRunningOrder(rules) {
		e, index := &p.rules[i], int32(i)
		p.byID[idOf(r)] = index
		e.Rule = r
		e.floating = hasFloatingPayload(r)
		e.raw = rawSection(r)
		e.local, e.shared = splitState(r, shared)
		e.defers = p.addSets(r)
		p.unlogs = p.unlogs || r.Unlogs
		for _, section := range r.Sections {
			p.Wanted.Add(section.Buffer)
			if section.Buffer == &app.Raised.Buffer {
				p.Watched |= r.Protocols
			}
		}
		if prefilter {
			p.audiences.add(r, index)
		}
		e.isScreened = p.audiences.ofRule[index] != undecided
		e.needsOnlySession = prefilter && len(r.Tests) == 1 && r.Tests[0].Field == rule.Established && r.Tests[0].Holds(truth(true))
		best, ok := bestLiteral(r)
		e.key = best.option
		switch {
		case !prefilter:
			p.addEverywhere(index)
			p.unindexed++
		case ok && isWorthScanning(r, best):
			p.addLiteral(index, best)
		default:
			p.addDirectly(index)
			if r.Kind == rule.PerTransaction || narrowestSide(r) == noSide {
				p.unindexed++
			}
		}
	}
	for _, d := range []*directory{&p.perFlow, &p.perRecognition, &p.perPacket, &p.perPayload} {
		d.sort()
	}
	return p, p.compileLiteralSets()
}

// addSets reports whether a rule uses a set that rules change.
func (p *Program) addSets(r *rule.Rule) bool {
	for _, use := range r.Sets {
		if changes(use) && !slices.Contains(p.ChangingSets, use.Set) {
			p.ChangingSets = append(p.ChangingSets, use.Set)
		}
	}
	return slices.ContainsFunc(r.Sets, changes)
}

// idOf names a rule across a reload.
func idOf(r *rule.Rule) uint64 { return uint64(r.GID)<<32 | uint64(r.SID) }

// inRunningOrder sorts as Suricata does: by action, then those that set a variable before those that
// test one, then by priority.
func inRunningOrder(rules []*rule.Rule) []*rule.Rule {
	type ranked struct {
		*rule.Rule
		rank, id uint64
	}
	list := make([]ranked, len(rules))
	for i, r := range rules {
		stage := uint64(3)
		switch sets, tests := len(r.Effects) > 0 || r.Captures, len(r.Conditions)+len(r.TextTests) > 0; {
		case sets && !tests:
			stage = 0
		case sets:
			stage = 1
		case tests:
			stage = 2
		}
		list[i] = ranked{r, uint64(r.Action)<<40 | stage<<32 | uint64(uint32(r.Priority)), idOf(r)}
	}
	slices.SortFunc(list, func(a, b ranked) int { return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.id, b.id)) })
	sorted := make([]*rule.Rule, len(list))
	for i := range list {
		sorted[i] = list[i].Rule
	}
	return sorted
}

// isWorthScanning reports whether a literal finds a rule's traffic more cheaply than its header does.
func isWorthScanning(r *rule.Rule, best choice) bool {
	switch {
	case best.buffer != app.Payload && !best.buffer.InTransaction():
		return false
	case r.CountsFromStream && best.end != unbounded: // the head of a chunk is not that of the stream
		return false
	case best.rarity >= weak || !best.buffer.Long:
		return true
	case r.Kind == rule.PerTransaction:
		return best.end <= headSize
	}
	narrowest := narrowestSide(r)
	return narrowest == noSide || best.end <= headSize && narrowest != payloadSize && len(best.text) > 1
}

func (p *Program) addDirectly(index int32) {
	switch r := p.rules[index].Rule; {
	case r.Kind == rule.PerTransaction:
		at := slices.IndexFunc(r.Sections, func(s rule.Section) bool { return s.Buffer.InTransaction() && !s.IfAbsent && s.Way != app.Replies })
		for _, dir := range app.Directions {
			if (at < 0 || p.rules[index].raw != nil) && callsUp(r, dir) {
				p.everyView[dir] = append(p.everyView[dir], index)
			} else if callsUp(r, dir) {
				list := &p.byBuffer[r.Sections[at].Buffer.Index()][dir]
				*list = append(*list, index)
			}
		}
	case r.Kind == rule.PerFlow:
		p.perFlow.add(r, index)
	case r.Kind == rule.PerRecognition:
		p.perRecognition.add(r, index)
	case slices.ContainsFunc(r.Sections, func(s rule.Section) bool { return s.Buffer == app.Payload }):
		p.perPayload.add(r, index)
	default:
		p.perPacket.add(r, index)
	}
}

func (p *Program) addEverywhere(index int32) {
	if p.rules[index].Kind == rule.PerTransaction {
		p.addDirectly(index)
	} else {
		p.perPacket.addUnindexed(p.rules[index].Rule, index)
	}
}

func rawSection(r *rule.Rule) *rule.Section {
	at := slices.IndexFunc(r.Sections, func(s rule.Section) bool { return s.Buffer == app.Payload })
	extracts := func(s rule.Section) bool {
		return slices.ContainsFunc(s.Steps, func(step rule.Step) bool { return step.Kind == rule.ByteExtract || step.Kind == rule.ByteMath })
	}
	if r.Kind != rule.PerTransaction || at < 0 || slices.ContainsFunc(r.Sections, extracts) {
		return nil
	}
	return &r.Sections[at]
}

// isFloating reports whether a section matches the same wherever its buffer starts.
func isFloating(section *rule.Section) bool {
	found := false // something that places the cursor
	for i := range section.Steps {
		step := &section.Steps[i]
		isFree := step.Kind == rule.Content && step.Offset == rule.Number{} && step.Length == rule.Number{} ||
			step.Kind == rule.Regex && !step.Regex.Anchored
		if !isFree && (!step.Relative || !found) || step.Read != nil && step.Read.FromStart {
			return false
		}
		found = found || !step.Negated
	}
	return found
}

func hasFloatingPayload(r *rule.Rule) bool {
	at := slices.IndexFunc(r.Sections, func(s rule.Section) bool { return s.Buffer == app.Payload })
	return at >= 0 && isFloating(&r.Sections[at])
}

// callsUp reports whether traffic in a direction can make a rule a candidate.
func callsUp(r *rule.Rule, dir app.Direction) bool {
	return r.Ways.Has(dir) && (!r.Paired || dir == app.ToServer)
}
