package cli

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/pinspot/pinspot/locate"
)

func TestOnlyACleanFileIsJudgedOnceForAllItsNames(t *testing.T) {
	dir := t.TempDir()
	names := []string{filepath.Join(dir, "first"), filepath.Join(dir, "second")}
	err := os.WriteFile(names[0], nil, 0o600)
	if err != nil {
		t.Fatal(err)
	}
	err = os.Link(names[0], names[1])
	if err != nil {
		t.Fatal(err)
	}
	for verdict, want := range map[locate.Verdict]int{locate.Clean: 1, locate.Suspicious: 2, locate.Unknown: 2} {
		var links hardLinks
		judged := 0
		for _, name := range names {
			r, err := links.inspect(name, locate.Inspector{}, func() (*locate.Report, error) {
				judged++
				return &locate.Report{Path: name, Verdict: verdict, Programs: 3}, nil
			})
			if err != nil || r.Path != name || r.Verdict != verdict || r.Programs != 3 {
				t.Errorf("%s: got %+v, %v", name, r, err)
			}
		}
		if judged != want {
			t.Errorf("%s: judged %d times, want %d", verdict, judged, want)
		}
	}
}
