package perf

import (
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"
)

func machineOf(files map[string]string) Machine {
	root := fstest.MapFS{}
	for name, text := range files {
		root[name] = &fstest.MapFile{Data: []byte(text + "\n")}
	}
	return Machine{root}
}

func TestHybridCPUGetsAnEventForEachTypeOfCore(t *testing.T) {
	const devices = "sys/bus/event_source/devices/"
	types := machineOf(map[string]string{
		devices + "cpu_atom/cpus": "4-11", devices + "cpu_atom/type": "7",
		devices + "cpu_core/cpus": "0-2,3", devices + "cpu_core/type": "4",
		devices + "software/type": "1",
	}).CoreTypes()
	for _, test := range []struct {
		event Event
		cpu   int
		want  []uint64
	}{
		{CacheMisses, 3, []uint64{0x400000003}}, // as perf encodes cpu_core/cache-misses/
		{CacheMisses, 4, []uint64{0x700000003}},
		{CacheMisses, -1, []uint64{0x700000003, 0x400000003}},
		{PageFaults, 4, []uint64{2}},
	} {
		if got := configs(test.event, types, test.cpu); !slices.Equal(got, test.want) {
			t.Errorf("%s on CPU %d: got %#x, want %#x", test.event.Name, test.cpu, got, test.want)
		}
	}
}

func TestCountsAreScaledForMultiplexingButNotForTypesOfCore(t *testing.T) {
	var hybrid reading
	hybrid.merge(reading{300, 100, 30})
	hybrid.merge(reading{700, 100, 70})
	for _, test := range []struct {
		threads  []reading
		value    uint64
		coverage float64
	}{
		{[]reading{hybrid}, 1000, 1},
		{[]reading{{250, 100, 25}}, 1000, 0.25},
		{[]reading{{250, 100, 25}, {10, 100, 100}, {}}, 1010, 0.625},
		{[]reading{{0, 100, 0}}, 0, 0},
	} {
		if got := scale(CacheMisses, test.threads); got.Value != test.value || got.Coverage != test.coverage {
			t.Errorf("%v: got %+v", test.threads, got)
		}
	}
}

func TestGenericMissesAreNeverSampledPrecisely(t *testing.T) {
	attempts := weaken((&Plan{}).samplerAttr(Sampled{CacheMisses, 1}, false))
	isPrecise := func(attr Attr) bool { return attr.Precision() > 0 }
	if len(attempts) != 2 || slices.ContainsFunc(attempts, isPrecise) || attempts[1].ReadFormat != 0 {
		t.Errorf("got %+v", attempts)
	}
}

func TestCacheLevel(t *testing.T) {
	for cpu, want := range map[string]string{
		"GenuineIntel,6,85,4 x86_64": LastLevel, "AuthenticAMD AMD EPYC": SecondLevel, "ARMv7 Processor rev 4": FirstLevel, "aarch64": FirstLevel, "": UnknownLevel,
	} {
		if got := CacheLevel(cpu); got != want {
			t.Errorf("%q: got %s, want %s", cpu, got, want)
		}
	}
}

func TestDenialNamesTheSettingAndTheRemedy(t *testing.T) {
	for _, test := range []struct{ paranoia, owner, cause, remedy string }{
		{"4", "1000", "kernel.perf_event_paranoid is 4", "sysctl kernel.perf_event_paranoid=2"},
		{"2", "33", "process 7 belongs to user 33, and kernel.perf_event_paranoid is 2", "CAP_PERFMON"},
		{"2", "1000", "kernel.perf_event_paranoid is 2, so the process is not dumpable", "as root"},
	} {
		r := machineOf(map[string]string{
			"proc/sys/kernel/perf_event_paranoid": test.paranoia,
			"proc/self/status":                    "Name:\tpinspot\nUid:\t1000\t1000",
			"proc/7/status":                       "Name:\tother\nUid:\t" + test.owner + "\t0",
		}).refusal(CPUClock, 7, syscall.EACCES)
		if !strings.Contains(r.Error(), test.cause) || !strings.Contains(r.Remedy, test.remedy) {
			t.Errorf("got %v, want %+v", r, test)
		}
	}
}

func FuzzCPUList(f *testing.F) {
	f.Add("0-3,8,10-11")
	f.Fuzz(func(t *testing.T, list string) {
		if cpus, err := parseCPUList(list); err == nil && (len(cpus) == 0 || slices.Min(cpus) < 0) {
			t.Errorf("got %v", cpus)
		}
	})
}
