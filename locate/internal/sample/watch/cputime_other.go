//go:build !linux

package watch

import "time"

func cpuTimeOf(int) (time.Duration, bool) { return 0, false }
