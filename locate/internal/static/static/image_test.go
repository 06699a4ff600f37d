package static_test

import (
	"strings"
	"testing"

	"github.com/pinspot/pinspot/locate/internal/binary/abi"
	"github.com/pinspot/pinspot/locate/internal/binary/imagetest"
	"github.com/pinspot/pinspot/locate/internal/static/static"
	"github.com/pinspot/pinspot/locate/report"
)

// The same bytes are judged by their own conventions, and then with one part of those from Linux.
func TestImageIsJudgedByItsOwnConventions(t *testing.T) {
	const clean, written = imagetest.LeavesClean, imagetest.Overwrites
	own := func(*abi.ABI) {}
	linuxClocks := func(a *abi.ABI) { a.Clocks = abi.Linux.Clocks }
	linuxPreserved := func(a *abi.ABI) { a.Preserved = abi.Linux.Preserved }
	linuxArguments := func(a *abi.ABI) { a.Arguments = abi.Linux.Arguments }
	for name, c := range map[string]struct {
		body   string
		change func(*abi.ABI)
		want   string
	}{
		"a probe":                         {clean, own, "flush+reload of watched"},
		"a write-back":                    {written, own, ""},
		"the clock is unknown":            {clean, linuxClocks, "hammer of watched"},
		"the address is lost in a call":   {clean, linuxPreserved, "flush+reload"},
		"memset seems to write elsewhere": {written, linuxArguments, "flush+reload of watched"},
	} {
		conventions := imagetest.ABI()
		c.change(conventions)
		r := static.Inspect(imagetest.Load(t, conventions, c.body))
		if got := summary(r.Findings); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func summary(findings []report.Finding) string {
	var words []string
	for _, f := range findings {
		words = append(words, f.Kind)
		for _, target := range f.Targets {
			words = append(words, "of", target.Symbol)
		}
	}
	return strings.Join(words, " ")
}
