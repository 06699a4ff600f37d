package detect

import (
	"errors"
	"sync"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/packet"
	"github.com/pinspot/pinspot/ids/internal/rule"
	"github.com/pinspot/pinspot/match"
)

// A source is a kind of data that is scanned: a buffer, or one of the two forms of TCP payload. Here
// app.Payload stands for that of the other protocols.
type source = app.Buffer

const (
	tcpSegment source = app.NumBuffers + iota
	tcpStream
	numSources
)

// headSize is how much of a long buffer is scanned for the literals that must lie near its start. Those
// tend to be short, and would otherwise hit all through it.
const headSize = 96

func isLong(s source) bool {
	return s == app.Payload || s == app.FileData || s == app.HTTPRequestBody || s >= tcpSegment
}

// A lane is the literals of one source in one direction.
type lane struct {
	number   int
	matcher  *match.Matcher
	patterns []pattern
	known    map[literal]int // while it is being built
}

type pattern struct {
	start, end int32
	rules      []int32
}

// A route says which lanes scan a source. Either may be nil.
type route struct{ head, whole *lane }

func (p *Program) addLiteral(index int32, best choice) {
	r := p.rules[index].Rule
	sources := []source{best.buffer}
	if best.buffer == app.Payload {
		sources = payloadSources(r)
	}
	for _, s := range sources {
		for _, dir := range app.Directions {
			if r.Ways.Has(dir) {
				p.addToRoute(&p.route[s][dir], s, best.literal, index)
			}
		}
	}
}

func payloadSources(r *rule.Rule) (sources []source) {
	if r.Transport != packet.TCP {
		sources = append(sources, app.Payload)
	}
	if r.Transport == packet.TCP || r.Transport == rule.AnyTransport {
		if r.Scope&rule.Packets != 0 {
			sources = append(sources, tcpSegment)
		}
		if r.Scope&rule.Stream != 0 {
			sources = append(sources, tcpStream)
		}
	}
	return sources
}

func (p *Program) addToRoute(to *route, s source, l literal, index int32) {
	chosen := &to.whole
	if isLong(s) && l.end <= headSize {
		chosen = &to.head
	} else if s == tcpStream { // it is scanned from before the place where offsets count from
		l.start, l.end = 0, unbounded
	}
	if *chosen == nil {
		*chosen = &lane{number: len(p.lanes), known: map[literal]int{}}
		p.lanes = append(p.lanes, *chosen)
	}
	(*chosen).add(l, index)
}

func (l *lane) add(text literal, index int32) {
	at, ok := l.known[text]
	if !ok {
		at, l.known[text] = len(l.patterns), len(l.patterns)
		l.patterns = append(l.patterns, pattern{start: text.start, end: text.end})
	}
	l.patterns[at].rules = append(l.patterns[at].rules, index)
}

func (p *Program) compileLanes() error {
	errs := make([]error, len(p.lanes))
	var running sync.WaitGroup
	for i, l := range p.lanes {
		running.Go(func() {
			patterns := make([]match.Pattern, len(l.patterns))
			for text, at := range l.known {
				patterns[at] = match.Pattern{Bytes: []byte(text.text), IgnoreCase: text.ignoreCase}
			}
			l.known = nil
			l.matcher, errs[i] = match.Compile(patterns)
		})
	}
	running.Wait()
	return errors.Join(errs...)
}
