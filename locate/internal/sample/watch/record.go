package watch

import (
	"maps"
	"slices"
	"time"
)

const (
	// A process that was looked at is left alone for a time that doubles, unless it shows signs in
	// a new place.
	firstRest = 2 * time.Second
	lastRest  = 2 * time.Minute
	minRest   = 500 * time.Millisecond

	// Ordinary programs read the clock now and then, so a timer is a sign only if it recurs, and
	// a strong one only if it is frequent.
	strongTimerShare = 0.1
	minTimerShare    = 0.015
	minTimerSamples  = 4

	// memory is the number of samples after which the older ones count half.
	memory = 1024
	// placeSize is how much code counts as one place.
	placeSize = 1024
	maxPlaces = 4096
)

// A record is what the glances at one process have shown since its last close look.
type record struct {
	samples, timers, flushes int
	threads                  map[int]int // the signs of each
	places                   map[uint64]bool
	hasNewPlace              bool

	looked time.Time
	rest   time.Duration
}

func (r *record) add(tid int, ip uint64, found sign) {
	if r.samples++; r.samples > memory {
		r.samples, r.timers, r.flushes = r.samples/2, r.timers/2, (r.flushes+1)/2
	}
	if found == noSign {
		return
	}
	if found == nearFlush {
		r.flushes++
	} else {
		r.timers++
	}
	if r.threads == nil || len(r.threads) > maxThreads {
		r.threads = map[int]int{}
	}
	if r.places == nil || len(r.places) > maxPlaces {
		r.places = map[uint64]bool{}
	}
	r.threads[tid]++
	r.hasNewPlace, r.places[ip/placeSize] = r.hasNewPlace || !r.places[ip/placeSize], true
}

// A suspicion is how much a process deserves a close look now.
type suspicion uint8

const (
	noSuspicion suspicion = iota
	weak
	strong
)

func (r *record) suspicion(now time.Time) suspicion {
	switch rested := now.Sub(r.looked); {
	case r.flushes == 0 && (r.timers < minTimerSamples || r.share() < minTimerShare), rested < minRest, !r.hasNewPlace && rested < r.rest:
		return noSuspicion
	case r.hasNewPlace && (r.flushes > 0 || r.share() >= strongTimerShare):
		return strong
	}
	return weak
}

// share is that of the samples with a sign.
func (r *record) share() float64 { return float64(r.timers+r.flushes) / float64(max(1, r.samples)) }

// suspects returns the threads with signs, those with the most first.
func (r *record) suspects() []int {
	return slices.SortedFunc(maps.Keys(r.threads), func(a, b int) int { return r.threads[b] - r.threads[a] })
}

// settle notes a close look.
func (r *record) settle(now time.Time) {
	*r = record{places: r.places, looked: now, rest: min(max(firstRest, 2*r.rest), lastRest)}
}
