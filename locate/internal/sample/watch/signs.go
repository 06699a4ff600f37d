package watch

import (
	"maps"
	"slices"
	"time"
)

const (
	// A process that was inspected is left alone for a time that doubles, unless it shows signs in
	// a new place.
	firstRest = 2 * time.Second
	lastRest  = 2 * time.Minute
	minRest   = 500 * time.Millisecond

	// Ordinary programs read the clock now and then, so a timer is a sign only if it recurs, and
	// a strong one only if it is frequent.
	strongTimerShare = 0.1
	minTimerShare    = 0.015
	minTimerSamples  = 4

	// halfLife is the number of samples after which the older ones count half.
	halfLife = 1024
	// placeSize is how much code counts as one place.
	placeSize = 1024
	maxPlaces = 4096
)

// signCounts are what the screening of one process has shown since its last inspection.
type signCounts struct {
	samples, timers, flushes int
	threads                  map[int]int // the signs of each
	places                   map[uint64]bool
	hasNewPlace              bool

	inspected time.Time
	rest      time.Duration
}

func (c *signCounts) add(tid int, ip uint64, found sign) {
	c.samples++
	if c.samples > halfLife {
		c.samples /= 2
		c.timers /= 2
		c.flushes = (c.flushes + 1) / 2 // a lone one is not forgotten
	}
	if found == noSign {
		return
	}
	if found == nearFlush {
		c.flushes++
	} else {
		c.timers++
	}
	if c.threads == nil || len(c.threads) > maxThreads {
		c.threads = map[int]int{}
	}
	if c.places == nil || len(c.places) > maxPlaces {
		c.places = map[uint64]bool{}
	}
	c.threads[tid]++
	place := ip / placeSize
	c.hasNewPlace = c.hasNewPlace || !c.places[place]
	c.places[place] = true
}

// A suspicion is how much a process deserves an inspection now.
type suspicion uint8

const (
	noSuspicion suspicion = iota
	weak
	strong
)

func (c *signCounts) suspicion(now time.Time) suspicion {
	hasSigns := c.flushes > 0 || c.timers >= minTimerSamples && c.share() >= minTimerShare
	rested := now.Sub(c.inspected)
	isDue := rested >= minRest && (c.hasNewPlace || rested >= c.rest)
	switch {
	case !hasSigns || !isDue:
		return noSuspicion
	case c.hasNewPlace && (c.flushes > 0 || c.share() >= strongTimerShare):
		return strong
	}
	return weak
}

// share is that of the samples with a sign.
func (c *signCounts) share() float64 { return float64(c.timers+c.flushes) / float64(max(1, c.samples)) }

// suspects returns the threads with signs, those with the most first.
func (c *signCounts) suspects() []int {
	return slices.SortedFunc(maps.Keys(c.threads), func(a, b int) int { return c.threads[b] - c.threads[a] })
}

// settle notes an inspection.
func (c *signCounts) settle(now time.Time) {
	*c = signCounts{places: c.places, inspected: now, rest: min(max(firstRest, 2*c.rest), lastRest)}
}
