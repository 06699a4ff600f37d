package cli

import (
	"fmt"
	"strings"
	"testing"
)

func TestOneOddFileStandsOutAmongThousands(t *testing.T) {
	var list unknownList
	var out strings.Builder
	add := func(path, cause string, isNamed bool) {
		err := list.print(&out, unknownReport(path, cause), isNamed)
		if err != nil {
			t.Fatal(err)
		}
	}
	for i := range 5000 {
		add(fmt.Sprint("arm", i), "it is foreign", false)
	}
	add("odd\x1b", "it is packed", false)
	for i := range 5000 {
		add(fmt.Sprint("cut", i), fmt.Sprint("it ends at byte ", i), false)
	}
	add("named", "it is foreign", true)
	list.printRest(&out)

	got := out.String()
	for _, want := range []string{`unknown: odd\x1b: it is packed`, "unknown: named: it is foreign", "4950  it is foreign", "4892  for other causes"} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in:\n%s", want, got)
		}
	}
	if lines := strings.Count(got, "\n"); lines > maxUnknownLines+2*maxCauseTotals {
		t.Errorf("there are %d lines", lines)
	}
}
