package pipeline

import (
	"bytes"
	"slices"

	"github.com/pinspot/pinspot/match"
	"github.com/pinspot/pinspot/match/gpu/internal/kernels"
	"github.com/pinspot/pinspot/match/internal/patterns"
)

const (
	batchSize = 512 // matches, which fit the L1 cache
	granule   = 128 // bytes of text for each entry of the index of pieces
)

// deliver turns records, whose offsets count from base in the job's text, into matches.
func (w *worker) deliver(j *job, base int, records []kernels.Record) {
	if len(j.ends) > 1 && len(records) > 0 {
		w.indexPieces(j)
	}
	certain := len(j.ends) == 1 && j.origin >= 0 && w.matcher.MaxLen() <= kernels.KeyLength
	for chunk := range slices.Chunk(records, batchSize) {
		var matches []match.Match
		if len(j.ends) == 1 {
			matches = place(w.batch[:len(chunk)], chunk, w.lengths, j.first, base+j.origin)
		} else {
			matches = w.placeInPieces(w.batch[:len(chunk)], chunk, j, base)
		}
		if !certain {
			matches = w.confirm(matches, j.buffers)
		}
		if !w.hand(matches) {
			return
		}
	}
}

// place puts records in one buffer, with their offsets counted from origin. It sets fields one by
// one, since copying a struct that was just built stalls the CPU for longer than all the rest takes.
func place(matches []match.Match, records []kernels.Record, lengths []uint32, buffer, origin int) []match.Match {
	for i, record := range records {
		m, end := &matches[i], int64(origin)+int64(record.End)
		m.Pattern, m.Buffer, m.Start, m.End = int(record.Pattern), buffer, end-int64(lengths[record.Pattern]), end
	}
	return matches
}

func (w *worker) placeInPieces(matches []match.Match, records []kernels.Record, j *job, base int) []match.Match {
	place(matches, records, w.lengths, j.first, base)
	for i := range matches {
		m := &matches[i]
		piece := int(w.pieceAt[(m.End-1)/granule])
		for j.ends[piece] < int(m.End) {
			piece++
		}
		start := int64(j.start(piece))
		m.Buffer, m.Start, m.End = m.Buffer+piece, m.Start-start, m.End-start
	}
	return matches
}

// confirm drops the matches that begin before their buffer, and those of long patterns of which only
// the key is there.
func (s *Scanner) confirm(matches []match.Match, buffers [][]byte) []match.Match {
	for i := 0; i < len(matches); {
		m := &matches[i]
		holds := m.Start >= 0
		if isLong(m) {
			holds = s.completeLong(m, buffers[m.Buffer])
		}
		if holds {
			i++
			continue
		}
		*m = matches[len(matches)-1]
		matches = matches[:len(matches)-1]
	}
	return matches
}

// indexPieces notes, for each granule of the text, the piece that holds its first byte. Records come
// in no order, and a binary search for each would cost more than all the rest of its delivery.
func (w *worker) indexPieces(j *job) {
	w.pieceAt = w.pieceAt[:0]
	for piece, end := range j.ends {
		for len(w.pieceAt)*granule < end {
			w.pieceAt = append(w.pieceAt, int32(piece))
		}
	}
}

// isLong reports whether a match is of a pattern that is longer than its key.
func isLong(m *match.Match) bool { return m.End-m.Start > kernels.KeyLength }

// completeLong moves a match that was placed by its key's end to where the pattern would lie, and
// reports whether all of the pattern is there.
func (s *Scanner) completeLong(m *match.Match, buffer []byte) bool {
	tail := int64(s.tails[m.Pattern])
	m.Start, m.End = m.Start+tail, m.End+tail
	if m.Start < 0 || m.End > int64(len(buffer)) {
		return false
	}
	p, text := s.matcher.Pattern(m.Pattern), buffer[m.Start:m.End]
	return bytes.Equal(p.Bytes, text) ||
		p.IgnoreCase && slices.EqualFunc(p.Bytes, text, func(a, b byte) bool { return patterns.Lower(a) == patterns.Lower(b) })
}

// keyEnd returns the offset by which a match belongs to a window.
func (s *Scanner) keyEnd(m *match.Match) int {
	if isLong(m) {
		return int(m.End) - s.tails[m.Pattern]
	}
	return int(m.End)
}

// verifiable returns how many bytes of long patterns are worth comparing for a window. Beyond that
// the CPU's own scan is cheaper, and it stays linear where the comparisons would not.
func (s *Scanner) verifiable(w window) uint64 { return 4 * uint64(w.size()+s.matcher.MaxLen()) }

// scanOnCPU delivers a window's matches without the card.
func (w *worker) scanOnCPU(j *job, win window) {
	w.markUsed(cpu)
	w.recruit()
	for piece := 0; piece < len(j.ends) && !w.stopped.Load(); piece++ {
		start := j.start(piece)
		if after, end := max(win.after-start, 0), min(win.end, j.ends[piece])-start; after < end {
			w.scanPiece(j.first+piece, j.buffers[j.first+piece], window{after, end})
		}
	}
}

// scanPiece delivers the matches of a window of one buffer.
func (w *worker) scanPiece(buffer int, data []byte, win window) {
	longestTail := max(0, w.matcher.MaxLen()-kernels.KeyLength)
	from, to := max(0, win.after+1-w.matcher.MaxLen()), min(win.end+longestTail, len(data))
	w.matcher.Scan(data[from:to], func(matches []match.Match) bool {
		w.batch = w.batch[:0]
		for _, m := range matches {
			m.Buffer, m.Start, m.End = buffer, m.Start+int64(from), m.End+int64(from)
			end := w.keyEnd(&m)
			if win.after < end && end <= win.end {
				w.batch = append(w.batch, m)
			}
		}
		return w.hand(w.batch)
	})
}

// hand gives matches to the caller, and returns whether the scan goes on.
func (w *worker) hand(matches []match.Match) bool {
	if len(matches) > 0 && !w.stopped.Load() && !w.handle(matches) {
		w.stopped.Store(true)
	}
	return !w.stopped.Load()
}
