package perf

import (
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"
)

// Machine is what /proc and /sys say about the processor and the kernel's settings.
type Machine struct {
	Root fs.FS
}

func (m Machine) read(name string) string {
	data, _ := fs.ReadFile(m.Root, name) // an absent file says that the machine has no such thing
	return strings.TrimSpace(string(data))
}

// Setting returns the value of kernel.perf_event_NAME.
func (m Machine) Setting(name string) (value int, ok bool) {
	value, err := strconv.Atoi(m.read("proc/sys/kernel/perf_event_" + name))
	return value, err == nil
}

// CPUs returns those that are online.
func (m Machine) CPUs() ([]int, error) { return parseCPUList(m.read("sys/devices/system/cpu/online")) }

// CoreType is one of the kinds of core of a hybrid CPU, each with counters of its own.
type CoreType struct {
	Name string
	PMU  uint32
	CPUs []int
}

// CoreTypes returns nothing unless the CPU is hybrid.
func (m Machine) CoreTypes() (types []CoreType) {
	lists, _ := fs.Glob(m.Root, "sys/bus/event_source/devices/*/cpus") // the pattern is valid
	for _, list := range lists {
		cpus, listErr := parseCPUList(m.read(list))
		pmu, typeErr := strconv.ParseUint(m.read(path.Join(path.Dir(list), "type")), 10, 32)
		if listErr == nil && typeErr == nil {
			types = append(types, CoreType{path.Base(path.Dir(list)), uint32(pmu), cpus})
		}
	}
	if len(types) < 2 {
		return nil
	}
	return types
}

// CPU returns the processor's maker and model.
func (m Machine) CPU() (vendor, model string) {
	first, _, _ := strings.Cut(m.read("proc/cpuinfo"), "\n\n")
	for line := range strings.Lines(first) {
		switch key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) {
		case "vendor_id":
			vendor = strings.TrimSpace(value)
		case "model name":
			model = strings.TrimSpace(value)
		}
	}
	return vendor, model
}

// The levels that cache events can mean.
const (
	LastLevel    = "last-level"
	SecondLevel  = "L2"
	FirstLevel   = "L1 data"
	UnknownLevel = "cache"
)

// CacheLevel returns the level that cache-references and cache-misses count on a CPU, given any
// words that describe it: its maker, its model, its architecture.
func CacheLevel(cpu string) string {
	cpu = strings.ToLower(cpu)
	switch {
	case strings.Contains(cpu, "intel"):
		return LastLevel
	case strings.Contains(cpu, "amd"), strings.Contains(cpu, "hygon"):
		return SecondLevel
	case strings.Contains(cpu, "arm"), strings.Contains(cpu, "aarch64"):
		return FirstLevel
	}
	return UnknownLevel
}

// parseCPUList reads a list such as 0-3,8.
func parseCPUList(list string) (cpus []int, err error) {
	const maxCPUs = 1 << 16
	for span := range strings.SplitSeq(list, ",") {
		low, high, isRange := strings.Cut(span, "-")
		if !isRange {
			high = low
		}
		first, firstErr := strconv.Atoi(low)
		last, lastErr := strconv.Atoi(high)
		if firstErr != nil || lastErr != nil || last < first || last >= maxCPUs || len(cpus) > maxCPUs {
			return nil, fmt.Errorf("%q is not a list of CPUs: is /sys mounted?", list)
		}
		for cpu := first; cpu <= last; cpu++ {
			cpus = append(cpus, cpu)
		}
	}
	return cpus, nil
}
