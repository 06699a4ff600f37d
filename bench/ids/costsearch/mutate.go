package main

import (
	"maps"
	"math/rand/v2"
	"slices"
)

// A mutator changes scripts at random, with words that rules and parsers look for.
type mutator struct {
	*rand.Rand
	words []string
}

// syntax is what the parsers treat specially. It is repeated so as to count beside the many contents of the rules.
var syntax = slices.Repeat([]string{
	"\r\n", "\n", "\r", "\r\n\r\n", " ", "\t", "\x00", "\xff", ":", ";", "=", ",", "\"", "/", "../", "%41", "%u0041", "--", "--b\r\n", "=\r\n",
	counter, "a", "0", "\xc0\x0c", "\x3f", "filename*0*=", "=?a?b?YQ==?=", "boundary=", "HTTP/1.1 ", "GET ", "Content-Encoding: br\r\n",
}, 1000)

var wrappingNames = slices.Sorted(maps.Keys(wrappings))

func (p piece) clone() piece {
	p.Text = slices.Clone(p.Text)
	p.Parts = slices.Clone(p.Parts)
	for i := range p.Parts {
		p.Parts[i] = p.Parts[i].clone()
	}
	return p
}

// scale moves a count up or down by a factor.
func (m mutator) scale(n, most int) int {
	factor := []float64{0.1, 0.5, 0.8, 1.3, 2, 10, 100}[m.IntN(7)]
	return min(max(int(float64(n+1)*factor), 1), most)
}

func (m mutator) mutate(s script) script {
	const largestSegment, mostRounds = 65000, 1 << 20
	s.Turns = join(s.Turns...).clone().Parts
	for range 1 + m.IntN(3) {
		switch m.IntN(12) {
		case 0:
			s.Segment = m.scale(s.Segment, largestSegment)
		case 1:
			s.Rounds = m.scale(s.Rounds, mostRounds)
		case 2:
			s.Delivery = delivery(m.IntN(int(deliveries)))
		default:
			m.mutatePiece(&s.Turns[m.IntN(len(s.Turns))])
		}
	}
	return s
}

func (m mutator) word() []byte { return []byte(m.words[m.IntN(len(m.words))]) }

func (m mutator) mutatePiece(p *piece) {
	const longestText = 1 << 16
	if len(p.Parts) > 0 && m.IntN(4) > 0 {
		m.mutatePiece(&p.Parts[m.IntN(len(p.Parts))])
		return
	}
	start := m.IntN(len(p.Text) + 1)
	end := start + m.IntN(len(p.Text)-start+1)
	switch choice := m.IntN(10); {
	case choice <= 1:
		p.Times = m.scale(p.Times, largestPiece) - 1
	case choice == 2:
		p.Wrap = wrappingNames[m.IntN(len(wrappingNames))]
	case choice == 3: // a part of the text gets a count of its own
		middle := piece{Text: p.Text[start:end], Times: m.scale(8, largestPiece)}
		p.Parts = append([]piece{middle, {Text: p.Text[end:]}}, p.Parts...)
		p.Text = p.Text[:start]
		*p = p.clone()
	case choice == 4:
		p.Text = slices.Delete(p.Text, start, end)
	case choice == 5 && start < len(p.Text):
		p.Text[start] = byte(m.Uint32())
	case len(p.Text) < longestText:
		for range m.scale(1, 200) {
			p.Text = slices.Insert(p.Text, start, m.word()...)
		}
	}
}
