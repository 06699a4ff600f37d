package app

import (
	"slices"

	"github.com/pinspot/pinspot/ids/internal/limit"
)

const (
	// MaxBacklog is how many unanswered requests a Backlog remembers. Its parser must not push more.
	MaxBacklog = 16 << 10

	maxWaiting = limit.MaxTransactions / 2 // leaves room for those that the parser has in hand
)

// An Unanswered is a request in a Backlog.
type Unanswered[Kind any] struct {
	Kind Kind
	Tx   *Transaction // nil if it has none, or that has stopped waiting
}

// A Backlog has the requests of a protocol whose replies come in their order. When too many transactions wait,
// the oldest is finished and its request keeps its place, so that later replies still find theirs.
type Backlog[Kind any] struct {
	requests []Unanswered[Kind]
	answered int // so many at the start are gone
	released int // and so many have no transaction
	waiting  int // transactions
}

// Len returns how many requests have no reply.
func (b *Backlog[Kind]) Len() int { return len(b.requests) - b.answered }

// All returns them, oldest first.
func (b *Backlog[Kind]) All() []Unanswered[Kind] { return b.requests[b.answered:] }

// Push adds a request. The parser must leave its transaction, which may be nil, alone until Pop returns it.
func (b *Backlog[Kind]) Push(s *Session, kind Kind, tx *Transaction) {
	if b.answered > b.Len() {
		b.requests = slices.Delete(b.requests, 0, b.answered)
		b.released = max(b.released-b.answered, 0)
		b.answered = 0
	}
	b.requests = append(b.requests, Unanswered[Kind]{kind, tx})
	if tx != nil {
		b.waiting++
	}
	if b.waiting > maxWaiting {
		s.Hits[limit.Transactions]++
		b.release(s, maxWaiting)
	}
}

// Pop takes out the oldest request, or returns the zero value.
func (b *Backlog[Kind]) Pop() (oldest Unanswered[Kind]) {
	if b.Len() == 0 {
		return oldest
	}
	oldest = b.requests[b.answered]
	b.requests[b.answered].Tx = nil
	b.answered++
	if oldest.Tx != nil {
		b.waiting--
	}
	return oldest
}

// StopWaiting implements Waiter.
func (b *Backlog[Kind]) StopWaiting(s *Session) bool {
	hadAny := b.waiting > 0
	b.release(s, 0)
	return hadAny
}

// Clear is for when replies can no longer be paired with the requests so far.
func (b *Backlog[Kind]) Clear(s *Session) {
	b.release(s, 0)
	*b = Backlog[Kind]{requests: b.requests[:0]}
}

// release finishes the oldest transactions, until so many are left.
func (b *Backlog[Kind]) release(s *Session, left int) {
	for ; b.waiting > left; b.released++ {
		request := &b.requests[b.released]
		if request.Tx != nil {
			s.Finish(request.Tx, ToServer)
			s.Finish(request.Tx, ToClient)
			request.Tx = nil
			b.waiting--
		}
	}
}
