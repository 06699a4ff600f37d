package watch

import (
	"time"

	"golang.org/x/sys/unix"
)

// cpuTimeOf reads a process's CPU clock, which needs no rights and is far cheaper than /proc.
func cpuTimeOf(pid int) (time.Duration, bool) {
	const schedulerClock = 2 // as clock_getcpuclockid(3) makes up the id
	var used unix.Timespec
	err := unix.ClockGettime(^int32(pid)<<3|schedulerClock, &used)
	return time.Duration(used.Nano()), err == nil
}
