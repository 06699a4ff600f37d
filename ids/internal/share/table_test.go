package share

import (
	"strconv"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

type name string

func (n name) Name() string { return string(n) }

func TestTableKeepsWhatIsInUse(t *testing.T) {
	s := &app.Session{Shared: app.NewShared()}
	var table Table[name]
	table.Put(s, []byte("used"), "often")
	table.Put(s, []byte("idle"), "once")
	for i := range 5 * generationSize {
		table.Put(s, []byte(strconv.Itoa(i)), "other")
		if got := table.Get(s, []byte("used")); got != "often" {
			t.Fatalf("got %q after %d others", got, i)
		}
	}
	if got := table.Get(s, []byte("idle")); got != "" {
		t.Errorf("%q is still there", got)
	}
	if held := *s.Pool.Account; held < generationSize*entrySize || held > 3*generationSize*entrySize {
		t.Errorf("it holds %d bytes", held)
	}
	table.Clear(s)
	if held := *s.Pool.Account; held != 0 {
		t.Errorf("%d bytes are left", held)
	}
}

func TestLongNameKeepsItsEnd(t *testing.T) {
	s := &app.Session{Shared: app.NewShared()}
	got := Name(s, []byte(strings.Repeat("a", 9000)+".exe"))
	if len(got) != longestName || !strings.HasSuffix(got, ".exe") || s.Hits[limit.Message] != 1 {
		t.Errorf("got %d bytes, and %d hits", len(got), s.Hits[limit.Message])
	}
}
