package controlflow

import (
	"slices"
	"strings"

	"github.com/pinspot/pinspot/locate/internal/binary/object"
)

// analyse builds the graph that a piece of code belongs to, which for a cold part is another's.
func (p *Program) analyse(piece *object.Function) {
	l := p.sweep(piece)
	links := p.linksFrom(piece, l)
	for _, link := range links {
		if _, built := p.graphs[link.to]; !built && link.toMiddle && looksColder(piece, link.to) {
			hot := p.sweep(link.to)
			p.assemble(link.to, hot, p.linksFrom(link.to, hot))
		}
	}
	if _, claimed := p.graphs[piece]; !claimed {
		p.assemble(piece, l, links)
	}
}

// assemble builds the graph of a function together with its cold parts.
func (p *Program) assemble(function *object.Function, l *listing, links []link) {
	parts := []*object.Function{function}
	adopt := func(forth link) bool {
		if _, taken := p.graphs[forth.to]; taken || slices.Contains(parts, forth.to) || !p.isColdPart(forth) {
			return false
		}
		parts = append(parts, forth.to)
		l.sweep(p.partOf(forth.to))
		return true
	}
	for _, link := range links {
		adopt(link)
	}

	b := p.builder(l)
	graph := b.build(function.Start)
	// A cold case of a switch may be reached by nothing but its table.
	for _, addr := range b.tables.strays {
		if to := p.File.FunctionAt(addr); to != nil && p.linkBack(to, function).toMiddle && adopt(link{from: function, to: to}) {
			graph = p.builder(l).build(function.Start)
		}
	}
	for _, part := range parts {
		p.graphs[part] = graph
	}
}

// A link sums up the direct jumps from one piece of code to another.
type link struct {
	from, to          *object.Function
	toStart, toMiddle bool
}

func (p *Program) linksFrom(from *object.Function, l *listing) (links []link) {
	position := map[*object.Function]int{}
	for i := range l.insts {
		in := &l.insts[i]
		if !isJump(in) || from.Contains(in.Target) || p.File.IsStub(in.Target) {
			continue
		}
		to := p.File.FunctionAt(in.Target)
		if to == nil {
			continue
		}
		if _, ok := position[to]; !ok {
			position[to], links = len(links), append(links, link{from: from, to: to})
		}
		if found := &links[position[to]]; in.Target == to.Start {
			found.toStart = true
		} else {
			found.toMiddle = true
		}
	}
	return links
}

func (p *Program) linkBack(from, to *object.Function) link {
	for _, back := range p.linksFrom(from, p.sweep(from)) {
		if back.to == to {
			return back
		}
	}
	return link{from: from, to: to}
}

// looksColder goes by the unwind table, the name, or else the place: linkers put cold code first.
func looksColder(cold, hot *object.Function) bool {
	if cold.IsCold || hot.IsCold {
		return !hot.IsCold
	}
	if cold.Name == "" {
		return cold.Start < hot.Start
	}
	return strings.Contains(cold.Name, ".cold") && !strings.Contains(hot.Name, ".cold")
}

// isColdPart reports whether a link leads to code that a compiler moved out of a function, rather
// than to a function called last. Without a name, the sign is a jump into the middle, either way.
func (p *Program) isColdPart(forth link) bool {
	if !looksColder(forth.to, forth.from) {
		return false
	}
	return forth.to.IsCold || forth.to.Name != "" || forth.toMiddle || p.linkBack(forth.to, forth.from).toMiddle
}
