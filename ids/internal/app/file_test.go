package app

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/setting"
)

func newSession(hook *FileFilter) *Session {
	shared := NewShared()
	shared.Hook = hook
	return &Session{Shared: shared, Protocol: Failed}
}

func everyFile(maxSize int) *FileFilter {
	return &FileFilter{Wants: func([]byte) bool { return true }, MaxSize: maxSize}
}

// A plain model: each byte that came, in order of offset.
func TestFileInAnyOrderWithHoles(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		content := make([]byte, 1+random.IntN(300))
		for i := range content {
			content[i] = byte(random.Uint32())
		}
		s := newSession(everyFile(len(content)))
		tx := s.Begin()
		var f File
		s.OpenFile(&f, tx, ToClient, FileInfo{Size: int64(len(content))})
		came := make([]bool, len(content))
		for range 1 + random.IntN(40) {
			start := max(random.IntN(len(content)+50)-50, 0)
			end := min(start+1+random.IntN(100), len(content))
			f.WriteAt(s, int64(start), content[start:end])
			for i := start; i < end; i++ {
				came[i] = true
			}
		}
		f.Close(s)

		var want []byte
		for i, b := range content {
			if came[i] {
				want = append(want, b)
			}
		}
		if got := tx.Fields.Get(FileData, ToClient); !bytes.Equal(got, want) {
			t.Fatalf("seed %d: rules see %x, not %x", seed, got, want)
		}
		gathered := tx.Gathered[ToClient][0]
		if (gathered.Outcome == Whole) != (len(want) == len(content)) || !bytes.Equal(gathered.data, want) {
			t.Fatalf("seed %d: %d of %d bytes came, and the outcome is %d", seed, len(want), len(content), gathered.Outcome)
		}
		s.retire(tx)
		if *s.Pool.Account != 0 || s.Hook.held.Load() != 0 {
			t.Fatalf("seed %d: %d and %d bytes are still held", seed, *s.Pool.Account, s.Hook.held.Load())
		}
	}
}

func TestRulesSeeAFileOnceWhenItsWindowIsFull(t *testing.T) {
	for _, hook := range []*FileFilter{nil, everyFile(100)} {
		s := newSession(hook)
		tx := s.Begin()
		var f File
		s.Settings = setting.Values{setting.FileLimit: 4}
		s.OpenFile(&f, tx, ToServer, FileInfo{})
		f.Write(s, []byte("abc"))
		if len(tx.Fields) != 0 || f.Satisfied() {
			t.Errorf("too early: %v", tx.Fields)
		}
		f.Write(s, []byte("de"))
		f.Write(s, []byte("f"))
		if f.Satisfied() != (hook == nil) {
			t.Errorf("satisfied: %t, with the hook %v", f.Satisfied(), hook)
		}
		f.Close(s)
		if len(tx.Fields) != 2 || string(tx.Fields.Get(FileData, ToServer)) != "abcd" || s.Hits[limit.Body] != 1 {
			t.Errorf("got %v, with %v", tx.Fields, s.Hits)
		}
	}
}

func TestAPieceTooFarAheadIsCountedAndNotHeld(t *testing.T) {
	s := newSession(everyFile(2 * limit.MaxFileLead))
	tx := s.Begin()
	var f File
	s.OpenFile(&f, tx, ToServer, FileInfo{})
	f.WriteAt(s, limit.MaxFileLead, []byte("far"))
	if *s.Pool.Account != transactionSize || s.Hits[limit.Body] != 1 {
		t.Errorf("%d bytes held, with %v", *s.Pool.Account, s.Hits)
	}
	f.WriteAt(s, 0, []byte("start"))
	f.Close(s)
	if string(tx.Fields.Get(FileData, ToServer)) != "start" || tx.Gathered[ToServer][0].Outcome != Incomplete {
		t.Errorf("got %v and %v", tx.Fields, tx.Gathered)
	}
}
