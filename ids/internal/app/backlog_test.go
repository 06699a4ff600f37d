package app

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids/internal/limit"
)

func TestBacklogIsAQueueThatBoundsItsTransactions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	s := &Session{Shared: NewShared(), Protocol: Failed}
	var backlog Backlog[int]
	pushed, popped := 0, 0
	for range 40 {
		for range random.IntN(2 * maxWaiting) {
			backlog.Push(s, pushed, s.Begin())
			pushed++
		}
		if s.Unfinished() > maxWaiting {
			t.Fatalf("%d transactions wait", s.Unfinished())
		}
		for range random.IntN(backlog.Len() + 1) {
			request := backlog.Pop()
			if request.Kind != popped || request.Tx != nil && request.Tx.ID != uint64(popped) {
				t.Fatalf("got %+v for request %d", request, popped)
			}
			if request.Tx != nil {
				s.Finish(request.Tx, ToServer)
				s.Finish(request.Tx, ToClient)
			}
			popped++
		}
	}
	backlog.Clear(s)
	if s.Unfinished() != 0 || backlog.Len() != 0 || s.Hits[limit.Transactions] == 0 {
		t.Errorf("%d transactions and %d requests are left, after %v", s.Unfinished(), backlog.Len(), s.Hits)
	}
}

func TestALongLineComesInPieces(t *testing.T) {
	data := []byte(strings.Repeat("x", limit.MaxMessage) + "y\r\nz")
	var cutter LineCutter
	first := cutter.Cut(data)
	second := cutter.Cut(data[len(first.Raw):])
	if !first.Starts || first.Ends || second.Starts || !second.Ends || string(second.Text) != "y" || !second.HasCRLF() {
		t.Errorf("got %d bytes and then %+v", len(first.Raw), second)
	}
	if unfinished := cutter.Cut([]byte("z")); unfinished.Raw != nil {
		t.Errorf("got %+v", unfinished)
	}
}
