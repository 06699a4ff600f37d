// Package gputest gives tests CUDA cards on a machine that has none.
//
// It compiles a stand-in for the driver, which runs the kernels' own source on the host, and loads
// it under the driver's name. The code under test then finds it as it would the real one, and needs
// no hook. Only tests import this package, so no program that ships can reach the stand-in.
package gputest

import (
	"os"
	"testing"
)

// Config describes the machine that the stand-in plays.
type Config struct {
	Cards  int
	Memory int64 // of each card; 1 GiB if zero
}

// StandIn controls the stand-in. A process has one, so tests that use it must not be parallel.
type StandIn struct {
	// FailAfter makes a card fail for good after so many more calls.
	FailAfter func(card, calls int)
	// Launches counts a card's launches of "filter", "automaton", "publish" or "screen".
	Launches func(card int, kernel string) int

	reset func(cards int, memory int64)
	leaks func() int
}

// RealCards reports whether PINSPOT_TEST_GPU asks that tests use the machine's own driver.
func RealCards() bool { return os.Getenv("PINSPOT_TEST_GPU") != "" }

// AnyCard provides a card: a real one if [RealCards], and otherwise the stand-in.
func AnyCard(t testing.TB) {
	t.Helper()
	if !RealCards() {
		Install(t, Config{Cards: 1})
	}
}
