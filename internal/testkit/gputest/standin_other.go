//go:build !linux || !(amd64 || arm64) || nogpu

package gputest

import "testing"

// Install skips the test, since this build has no GPU support.
func Install(t testing.TB, _ Config) *StandIn {
	t.Skip("this build has no GPU support")
	return nil
}
