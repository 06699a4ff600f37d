package stream

import (
	"testing"

	"github.com/pinspot/pinspot/ids/internal/memory"
)

func TestOverlaps(t *testing.T) {
	type piece struct {
		offset int64
		data   string
	}
	for want, pieces := range map[string][]piece{
		"aaaabb": {{0, "aaaa"}, {2, "bbbb"}},           // what has been read stays
		"ccaab":  {{2, "aa"}, {2, "bbb"}, {0, "cc"}},   // from the same offset, the first to come wins
		"cbbbba": {{2, "aaaa"}, {1, "bbbb"}, {0, "c"}}, // and otherwise the first to start
		"aa":     {{-2, "xxaa"}, {3, "b"}},
	} {
		var s Stream
		pool := memory.Pool{Account: new(int)}
		for _, p := range pieces {
			s.Add(&pool, p.offset, []byte(p.data))
		}
		if got := string(s.Bytes(0, s.End())); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		if s.Release(&pool); *pool.Account != 0 {
			t.Errorf("%s: %d bytes were not given back", want, *pool.Account)
		}
	}
}
