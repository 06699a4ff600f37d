package perf

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"syscall"
)

// Refusal is a failure of perf_event_open, with its likely cause and the remedy.
type Refusal struct {
	Event         Event
	Errno         syscall.Errno
	Cause, Remedy string
}

func (r *Refusal) Error() string {
	text := fmt.Sprintf("perf_event_open of %s: %v", r.Event.Name, r.Errno)
	if r.Cause != "" {
		text += ": " + r.Cause + "\n" + r.Remedy
	}
	return text
}

func (r *Refusal) Unwrap() error { return r.Errno }

// IsAbsent reports whether err says that this machine cannot count an event.
func IsAbsent(err error) bool {
	return errors.Is(err, syscall.ENOENT) || errors.Is(err, syscall.EOPNOTSUPP) || errors.Is(err, syscall.ENODEV) || errors.Is(err, syscall.EINVAL)
}

// highestUsableParanoia lets users observe their own processes in user mode.
const highestUsableParanoia = 2

// refusal investigates the failure to open an event on a thread, which is 0 for the caller's.
func (m Machine) refusal(e Event, tid int, errno syscall.Errno) *Refusal {
	r := &Refusal{Event: e, Errno: errno}
	switch errno {
	case syscall.EACCES, syscall.EPERM:
		r.Cause, r.Remedy = m.explainDenial(tid, errno)
	case syscall.ENOSYS:
		r.Cause = "this kernel or sandbox has no perf events, whatever kernel.perf_event_paranoid says"
		r.Remedy = "Use a kernel with CONFIG_PERF_EVENTS, or --engine trace."
	case syscall.EMFILE, syscall.ENFILE:
		r.Cause, r.Remedy = "each thread needs a descriptor for each CPU", "Raise the hard limit on open files (ulimit -Hn)."
	}
	return r
}

func (m Machine) explainDenial(tid int, errno syscall.Errno) (cause, remedy string) {
	paranoia, known := m.Setting("paranoid")
	setting := "kernel.perf_event_paranoid is " + strconv.Itoa(paranoia)
	if !known {
		setting = "kernel.perf_event_paranoid cannot be read"
	}
	lowerIt := fmt.Sprintf("'sysctl kernel.perf_event_paranoid=%d' as root", highestUsableParanoia)
	filtered := m.status("thread-self", "Seccomp") > "0"
	switch owner := m.status(strconv.Itoa(tid), "Uid"); {
	case filtered && errno == syscall.EPERM: // the kernel's own checks say EACCES
	case paranoia > highestUsableParanoia:
		return setting + ", which keeps users from observing even their own processes",
			"Run " + lowerIt + ", or run pinspot as root, or use --engine trace."
	case owner != "" && owner != m.status("self", "Uid"):
		return fmt.Sprintf("process %d belongs to user %s, and %s", tid, owner, setting),
			"Run pinspot as that user or as root, or give it CAP_PERFMON and CAP_SYS_PTRACE."
	}
	if filtered {
		return "a seccomp filter forbids it, as those of containers do (" + setting + ")",
			"Allow the call, as 'docker run --cap-add PERFMON' does, and if the setting is above 2 run " + lowerIt + "."
	}
	return setting + ", so the process is not dumpable, or a security module forbids it",
		"Run pinspot as root or with CAP_PERFMON and CAP_SYS_PTRACE, or use --engine trace."
}

// status returns the first word of a field of /proc/PID/status.
func (m Machine) status(process, field string) string {
	_, rest, _ := strings.Cut(m.read("proc/"+process+"/status"), "\n"+field+":")
	for word := range strings.FieldsSeq(rest) {
		return word
	}
	return ""
}
