package detect

import (
	"errors"
	"sync"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/packet"
	"github.com/pinspot/pinspot/ids/internal/rule"
	"github.com/pinspot/pinspot/ids/internal/span"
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
const headSize = 24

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

// Most payload rules are for some port or protocol that carries little traffic, and their literals would
// slow the scan of all the rest. So payload has two routes: the second, with all literals, is for the
// flows that such a rule may fit.
const (
	commonRoute = iota
	fullRoute
	numRoutes
)

// A niche is the ports and protocols of the rules that only the full route knows.
type niche struct {
	ports     [2][1 << 16 / 64]uint64 // of sources and of destinations
	protocols app.Protocols
}

// claim adds a rule to the niche, unless it fits the web or traffic of no known kind.
func (n *niche) claim(r *rule.Rule) bool {
	const bulk = 1<<app.Unknown | 1<<app.Failed | 1<<app.HTTP | 1<<app.TLS
	if r.Protocols&bulk == 0 {
		n.protocols |= r.Protocols
		return true
	}
	for end, ports := range [...]span.Set{r.SrcPorts, r.DstPorts} {
		if ports.Size() > 256 || ports.Contains(span.Port(80)) || ports.Contains(span.Port(443)) || r.Services != 0 || r.Transport == packet.ICMP {
			continue
		}
		for _, stretch := range ports {
			for port := stretch.First.Lo; port <= stretch.Last.Lo; port++ {
				if n.ports[end][port/64] |= 1 << (port % 64); r.EitherWay {
					n.ports[end^1][port/64] |= 1 << (port % 64)
				}
			}
		}
		return true
	}
	return false
}

// A fork is the routes of one source in one direction.
type fork struct {
	routes [numRoutes]route
	*niche // nil unless the source is payload that some rule scans
}

func (f *fork) routeOf(t *packet.Tuple, protocol app.Protocol) route {
	n := f.niche
	if n == nil {
		return route{}
	}
	if n.protocols.Has(protocol) || (n.ports[0][t.SrcPort/64]>>(t.SrcPort%64)|n.ports[1][t.DstPort/64]>>(t.DstPort%64))&1 != 0 {
		return f.routes[fullRoute]
	}
	return f.routes[commonRoute]
}

func (p *Program) addLiteral(index int32, best choice) {
	r := p.rules[index].Rule
	sources := []source{best.buffer}
	if best.buffer == app.Payload {
		sources = payloadSources(r)
	}
	for _, s := range sources {
		for _, dir := range app.Directions {
			if !r.Ways.Has(dir) {
				continue
			}
			f := &p.forks[s][dir]
			if best.buffer == app.Payload {
				if f.niche == nil {
					f.niche = new(niche)
				}
				p.addToRoute(&f.routes[fullRoute], s, best.literal, index)
			}
			if best.buffer != app.Payload || !f.claim(r) {
				p.addToRoute(&f.routes[commonRoute], s, best.literal, index)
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
