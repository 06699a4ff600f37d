package input

import (
	"fmt"
	"slices"
	"testing"
)

func TestALedgerHasALineForEachCause(t *testing.T) {
	var ledger Ledger
	for i := range 100_000 {
		ledger.Add(fmt.Sprint(i), ErrLink)
	}
	ledger.Add("a\n\x1b[2Jb\xff", ErrPipe)
	var got []string
	for _, tally := range ledger.Tallies() {
		got = append(got, tally.Line(Remedies{ErrLink: "try -L"}))
	}
	want := []string{
		`passed over a\x0a\x1b[2Jb\xff: named pipe`,
		"passed over 0, 1, 2, 3, 4, 5, 6, 7, 8, 9 and 99990 more: symbolic link (try -L)",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
