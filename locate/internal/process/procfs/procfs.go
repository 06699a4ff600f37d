// Package procfs lists and describes running processes. A process may end at any moment, so one
// that cannot be read is simply absent.
package procfs

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// FS is the folder in which the proc file system is mounted.
type FS string

// Host is the usual one.
const Host FS = "/proc"

func (fs FS) path(pid int, elem ...string) string {
	return filepath.Join(string(fs), strconv.Itoa(pid), filepath.Join(elem...))
}

func (fs FS) read(pid int, elem ...string) string {
	data, _ := os.ReadFile(fs.path(pid, elem...))
	return string(data)
}

// Processes returns every process.
func (fs FS) Processes() ([]int, error) { return numbersIn(string(fs)) }

// Threads returns the threads of a process.
func (fs FS) Threads(pid int) []int {
	threads, _ := numbersIn(fs.path(pid, "task"))
	return threads
}

func numbersIn(folder string) ([]int, error) {
	dir, err := os.Open(folder)
	if err != nil {
		return nil, err
	}
	defer dir.Close() //nolint:errcheck // only read
	names, err := dir.Readdirnames(0)
	return Numbers(names), err
}

// Numbers returns those of the words that are ids.
func Numbers(words []string) (ids []int) {
	for _, word := range words {
		if id, err := strconv.Atoi(word); err == nil && id > 0 {
			ids = append(ids, id)
		}
	}
	return ids
}

// Family returns some processes and all that descend from them.
func (fs FS) Family(roots ...int) []int {
	family, seen := []int(nil), map[int]bool{}
	for queue := slices.Clone(roots); len(queue) > 0; queue = queue[1:] {
		if pid := queue[0]; !seen[pid] {
			seen[pid], family = true, append(family, pid)
			for _, tid := range fs.Threads(pid) {
				queue = append(queue, Numbers(strings.Fields(fs.read(pid, "task", strconv.Itoa(tid), "children")))...)
			}
		}
	}
	return family
}

// Status is what the stat file says about a process or thread.
type Status struct {
	Name     string
	Parent   int
	Threads  int
	Ticks    uint64 // of CPU time in user mode
	Started  uint64 // in ticks since boot; with the id, it is unique
	IsKernel bool
	isZombie bool
}

// HasEnded reports whether only an exit status is left. A main thread may end before the others.
func (s Status) HasEnded() bool { return s.isZombie && s.Threads <= 1 }

// Status describes a process.
func (fs FS) Status(pid int) (Status, bool) { return parseStatus(fs.read(pid, "stat")) }

// ThreadStatus describes a thread.
func (fs FS) ThreadStatus(pid, tid int) (Status, bool) {
	return parseStatus(fs.read(pid, "task", strconv.Itoa(tid), "stat"))
}

func parseStatus(text string) (s Status, ok bool) {
	// The fields after the name, which may hold anything, numbered as in proc(5).
	const state, parent, flags, ticks, threads, started, kernelThread = 3, 4, 9, 14, 20, 22, 0x00200000
	open, shut := strings.IndexByte(text, '('), strings.LastIndexByte(text, ')')
	fields := strings.Fields(text[shut+1:])
	if open < 0 || shut < open || len(fields) <= started-state {
		return s, false
	}
	ok = true
	number := func(field int) uint64 {
		value, err := strconv.ParseUint(fields[field-state], 10, 63)
		ok = ok && err == nil
		return value
	}
	s = Status{
		Name: text[open+1 : shut], Parent: int(number(parent)), Threads: int(number(threads)), Ticks: number(ticks), Started: number(started),
		IsKernel: number(flags)&kernelThread != 0, isZombie: fields[0] == "Z" || fields[0] == "X",
	}
	return s, ok
}

// IsRunning reports whether a process exists and has not ended.
func (fs FS) IsRunning(pid int) bool {
	status, ok := fs.Status(pid)
	return ok && !status.HasEnded()
}

// Field returns the first word of a field of the status file, such as Uid, or "".
func (fs FS) Field(pid int, name string) string {
	_, rest, _ := strings.Cut(fs.read(pid, "status"), "\n"+name+":")
	for word := range strings.FieldsSeq(rest) {
		return word
	}
	return ""
}

// Command returns the arguments of a process.
func (fs FS) Command(pid int) []string {
	if text := strings.TrimRight(fs.read(pid, "cmdline"), "\x00"); text != "" {
		return strings.Split(text, "\x00")
	}
	return nil
}

// Executable returns the path of a process's program, or "".
func (fs FS) Executable(pid int) string {
	path, _ := os.Readlink(fs.path(pid, "exe"))
	return path
}

// Cgroup returns the path of a process in the unified hierarchy, or "".
func (fs FS) Cgroup(pid int) string {
	for line := range strings.Lines(fs.read(pid, "cgroup")) {
		if path, ok := strings.CutPrefix(line, "0::"); ok {
			return strings.TrimSuffix(path, "\n")
		}
	}
	return ""
}
