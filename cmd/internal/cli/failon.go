package cli

import (
	"errors"
	"strings"

	"github.com/pinspot/pinspot/locate"
	"github.com/pinspot/pinspot/locate/report"
)

const (
	gateNames   = "attack, suspicious, cache-unfriendly or unknown"
	failOnUsage = "exit 1 on this verdict or a graver one: " + gateNames + "; repeat it, or separate several by commas"
)

// gates say which reports each value of --fail-on fails.
var gates = map[locate.Verdict]func(*locate.Report) bool{
	locate.Attack:     isAttack,
	locate.Suspicious: isAtLeastSuspicious,
	locate.CacheUnfriendly: func(r *locate.Report) bool {
		return r.Verdict == locate.CacheUnfriendly || isAtLeastSuspicious(r)
	},
	// A run that misses the cache is as unfinished as any other if it was cut short.
	locate.Unknown: func(r *locate.Report) bool {
		return r.Verdict == locate.Unknown || r.Partial || isAtLeastSuspicious(r)
	},
}

// isAttack also holds for a shape in a file, which is the most that static analysis can find.
func isAttack(r *locate.Report) bool {
	return r.Verdict == locate.Attack || r.Verdict == locate.Suspicious && r.Engine == report.EngineStatic
}

func isAtLeastSuspicious(r *locate.Report) bool {
	return r.Verdict == locate.Attack || r.Verdict == locate.Suspicious
}

// failOn is the value of --fail-on.
type failOn []string

func (f failOn) status(r *locate.Report) error {
	for _, verdict := range f {
		if gates[locate.Verdict(verdict)](r) {
			return exitStatus(1)
		}
	}
	return nil
}

func (f *failOn) Set(verdicts string) error {
	for verdict := range strings.SplitSeq(verdicts, ",") {
		verdict = strings.TrimSpace(verdict)
		if gates[locate.Verdict(verdict)] == nil {
			return errors.New("want " + gateNames)
		}
		*f = append(*f, verdict)
	}
	return nil
}

func (f failOn) String() string { return strings.Join(f, ",") }
func (failOn) Type() string     { return "VERDICT" }
