package render

import (
	"bytes"
	"math"

	"github.com/pinspot/pinspot/cmd/internal/scan"
)

// A visitor returns false to end the input.
type visitor interface {
	// visitMatch comes before the text of l has reached the match.
	visitMatch(l *line, hit *scan.Hit, text []byte) bool
	visitLine(l *line) bool
}

// needs says how much work a visitor wants from a splitter.
type needs struct {
	everyLine  bool // and not only those with a match
	everyMatch bool // and not only the first of a line
	lineStart  bool
	text       bool
}

// splitter gathers matches into lines. A match that holds line feeds counts for each line that it
// touches.
type splitter struct {
	needs
	visitor   visitor
	witnesses witnesses
	line      line
	at        int64 // how far the input has been split
	covered   int64 // the end of the last match
	visited   bool  // the line is endless for all we know, and has been visited already
}

func (s *splitter) reset() {
	s.at, s.covered, s.visited, s.line.number = 0, 0, false, 1
	s.line.reset(0)
	s.witnesses.reset()
}

// startAt drops the start of the first line, which has no match.
func (s *splitter) startAt(offset int64) {
	s.at = offset
	s.line.reset(offset)
}

// split takes the input up to horizon and the hits that start in it, in order.
func (s *splitter) split(w *scan.Window, horizon int64, hits []scan.Hit) bool {
	for s.at < horizon {
		if !s.everyLine && !s.line.matched {
			if len(hits) == 0 && (w.Last || !s.lineStart) {
				s.at = horizon
				return true
			}
			s.skip(w, horizon, hits)
		}
		text := w.Bytes(s.at, horizon)
		length := bytes.IndexByte(text, '\n')
		complete := length >= 0
		if complete {
			text = text[:length]
		}
		end := s.at + int64(len(text))
		for ; len(hits) > 0 && hits[0].Start <= end; hits = hits[1:] {
			if (s.everyMatch || !s.line.matched) && !s.addMatch(w, &hits[0]) {
				return false
			}
		}
		if s.at = end; s.text {
			s.line.extend(text)
		} else {
			s.line.end = end
		}
		s.witnesses.testify(&s.line, s.sureToBeSeen())
		if complete && !s.endLine() {
			return false
		}
	}
	switch {
	case w.Last && s.line.end > s.line.start:
		return s.endLine()
	case s.text && s.line.matched && s.line.isCut():
		return s.visit()
	}
	return true
}

// sureToBeSeen returns how far the line has come, at the least, by the time that it is visited.
func (s *splitter) sureToBeSeen() int64 {
	if s.text {
		return s.line.start + maxLine
	}
	return math.MaxInt64
}

// skip passes over the lines before the next hit.
func (s *splitter) skip(w *scan.Window, horizon int64, hits []scan.Hit) {
	if len(hits) > 0 {
		horizon = min(horizon, hits[0].Start)
	}
	if !s.lineStart {
		s.at = horizon
	} else if i := lastLineFeed(w.Bytes(s.at, horizon)); i >= 0 {
		s.at += int64(i) + 1
		s.line.reset(s.at)
	}
}

func (s *splitter) addMatch(w *scan.Window, hit *scan.Hit) bool {
	if !s.everyLine {
		s.line.number = hit.Line
	}
	match := span{hit.Start, hit.End, hit.Form}
	more := s.visitor.visitMatch(&s.line, hit, w.Bytes(match.start, match.end))
	if s.text || !s.line.matched {
		s.line.addSpan(match)
	}
	s.covered = match.end
	return more
}

func (s *splitter) endLine() bool {
	more := s.visit()
	s.at, s.visited = s.at+1, false
	s.line.number++
	if s.line.reset(s.at); s.covered > s.at {
		s.line.addSpan(span{start: s.at, end: s.covered})
	}
	return more
}

func (s *splitter) visit() bool {
	if s.visited || !s.everyLine && !s.line.matched {
		return true
	}
	s.visited = true
	return s.visitor.visitLine(&s.line)
}

// lastLineFeed is bytes.LastIndexByte, which is not vectorized, made fast on a disk image's long
// stretches without a line feed.
func lastLineFeed(text []byte) int {
	for block := 256; len(text) > 0; block = min(2*block, 4096) {
		start := max(0, len(text)-block)
		if bytes.IndexByte(text[start:], '\n') >= 0 {
			return start + bytes.LastIndexByte(text[start:], '\n')
		}
		text = text[:start]
	}
	return -1
}

// onOneLine cuts a hit down to the line on which it ends, if its line feeds are only part of a form:
// the length of a DNS label, half a character of UTF-16, or the wrapping of base64.
func onOneLine(w *scan.Window, hit scan.Hit) scan.Hit {
	if hit.Form == 0 {
		return hit
	}
	head := w.Bytes(hit.Start, hit.End-1)
	cut := lastLineFeed(head) + 1
	hit.Line += int64(bytes.Count(head[:cut], []byte{'\n'}))
	if byteOrderOf(hit.Form) != nil {
		cut = min(cut+cut%unitSize, len(head))
	}
	hit.Start += int64(cut)
	return hit
}
