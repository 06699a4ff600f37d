package cli

import (
	"strings"
	"testing"

	"github.com/pinspot/pinspot/locate"
)

func TestGates(t *testing.T) {
	whole := locate.Finding{Kind: locate.FlushReload}
	half := locate.Finding{Kind: locate.FlushOnly, InnocentReading: "It may serve a device."}
	hotspot := locate.Finding{Kind: locate.MissHotspot}
	static := func(findings ...locate.Finding) locate.Report {
		return locate.Report{Engine: "static", Verdict: locate.Suspicious, Findings: findings}
	}
	const all, allButAttack = "attack suspicious cache-unfriendly unknown both", "suspicious cache-unfriendly unknown both"
	for name, c := range map[string]struct {
		report locate.Report
		want   string
	}{
		"an attack":        {locate.Report{Verdict: locate.Attack}, all},
		"a whole shape":    {static(half, whole), all},
		"half a shape":     {static(half), all},
		"a doubtful run":   {locate.Report{Verdict: locate.Suspicious, Findings: []locate.Finding{half, hotspot}}, allButAttack},
		"misses":           {locate.Report{Verdict: locate.CacheUnfriendly}, "cache-unfriendly both"},
		"misses, and more": {locate.Report{Verdict: locate.CacheUnfriendly, Partial: true}, "cache-unfriendly unknown both"},
		"unknown":          {locate.Report{Verdict: locate.Unknown}, "unknown both"},
		"clean":            {locate.Report{Verdict: locate.Clean}, ""},
	} {
		var failed []string
		for gate := range strings.FieldsSeq(all) {
			var flag failOn
			err := flag.Set(strings.Replace(gate, "both", "unknown,cache-unfriendly", 1))
			if err != nil {
				t.Fatal(err)
			}
			if flag.status(&c.report) != nil {
				failed = append(failed, gate)
			}
		}
		if got := strings.Join(failed, " "); got != c.want {
			t.Errorf("%s fails %q, want %q", name, got, c.want)
		}
	}
}
