package watch

import (
	"bytes"
	"testing"
	"time"

	"github.com/pinspot/pinspot/locate/report"
)

// suspicionOf returns what comes of some samples next to a timer, among others.
func suspicionOf(timers, samples int) suspicion {
	var counts signCounts
	for range timers {
		counts.add(1, 0, nearTimer)
	}
	for range samples - timers {
		counts.add(1, 0, noSign)
	}
	return counts.suspicion(time.Now())
}

// isDueAfter reports whether a flush earns an inspection, so many milliseconds after the last.
func isDueAfter(milliseconds, inspections int, place uint64) bool {
	var counts signCounts
	now := time.Now()
	counts.add(1, 0, nearFlush)
	for range inspections {
		counts.settle(now)
	}
	counts.add(1, place, nearFlush)
	return counts.suspicion(now.Add(time.Duration(milliseconds)*time.Millisecond)) != noSuspicion
}

func allows(s suspicion, balance, waited int) bool {
	now := time.Now()
	b := budget{balance: time.Duration(balance) * time.Millisecond, spent: now}
	return b.allows(s, now.Add(time.Duration(waited)*time.Millisecond))
}

// seesFlushAt reports whether a flush so many bytes from a sample is a sign.
func seesFlushAt(distance int) bool {
	const ip, nop, clflush = 1000, "\x90", "\x0f\xae\x3f"
	code := bytes.Repeat([]byte(nop), 2*ip)
	copy(code[ip+distance:], clflush)
	return signNear(ip, func(addr uint64, into []byte) int { return copy(into, code[addr:]) }) == nearFlush
}

func TestLimitsAtTheirEdges(t *testing.T) {
	for _, edge := range []struct {
		limit           string
		inside, outside int
		holds           func(n int) bool
	}{
		{"minBusyShare, in millionths", 2000, 1999, func(n int) bool { return (&subject{share: float64(n) / 1e6}).isBusy() }},
		{"bytes before a sample", -96, -97, seesFlushAt},
		{"bytes after it, less the flush's 3", 61, 62, seesFlushAt},
		{"minTimerSamples", 4, 3, func(n int) bool { return suspicionOf(n, 10) != noSuspicion }},
		{"minTimerShare", 15, 14, func(n int) bool { return suspicionOf(n, 1000) != noSuspicion }},
		{"strongTimerShare", 100, 99, func(n int) bool { return suspicionOf(n, 1000) == strong }},
		{"minRest", 500, 499, func(n int) bool { return isDueAfter(n, 1, 1<<20) }},
		{"firstRest", 2000, 1999, func(n int) bool { return isDueAfter(n, 1, 0) }},
		{"lastRest", 120_000, 119_999, func(n int) bool { return isDueAfter(n, 20, 0) }},
		{"placeSize", 1024, 1023, func(n int) bool { return isDueAfter(1000, 1, uint64(n)) }},
		{"savings for a weak suspect", 0, -1, func(n int) bool { return allows(weak, n, 0) }},
		{"maxDebt", -499, -500, func(n int) bool { return allows(strong, n, 0) }},
		{"maxStrongWait", 2001, 2000, func(n int) bool { return allows(strong, -1000, n) }},
		{"maxWeakWait", 30_001, 30_000, func(n int) bool { return allows(weak, -1000, n) }},
	} {
		if !edge.holds(edge.inside) || edge.holds(edge.outside) {
			t.Errorf("%s: got %v inside, and %v outside", edge.limit, edge.holds(edge.inside), edge.holds(edge.outside))
		}
	}
}

func TestNoAlertHasSIDZero(t *testing.T) {
	for _, kind := range []string{report.MissHotspot, "from-a-later-release"} {
		if alert, err := newAlert(report.Process{}, &report.Finding{Kind: kind}); err == nil {
			t.Errorf("%s gave %+v", kind, alert)
		}
	}
}
