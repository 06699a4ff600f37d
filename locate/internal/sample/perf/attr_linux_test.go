package perf

import (
	"encoding/binary"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/pinspot/pinspot/internal/testkit/testenv"
)

// The names are those that perf -vv prints, and the values beside ours are the kernel header's.
var (
	flagNames = map[string][2]Flags{
		"disabled": {Disabled, Flags(unix.PerfBitDisabled)}, "inherit": {Inherit, unix.PerfBitInherit},
		"exclude_kernel": {ExcludeKernel, unix.PerfBitExcludeKernel}, "exclude_hv": {ExcludeHV, unix.PerfBitExcludeHv},
		"mmap": {TrackCode, unix.PerfBitMmap}, "mmap_data": {TrackData, unix.PerfBitMmapData}, "mmap2": {TrackModes, unix.PerfBitMmap2},
		"comm": {TrackNames, unix.PerfBitComm}, "comm_exec": {TrackExec, unix.PerfBitCommExec}, "task": {TrackTasks, unix.PerfBitTask},
		"freq": {ByFrequency, unix.PerfBitFreq}, "enable_on_exec": {EnableOnExec, unix.PerfBitEnableOnExec},
		"sample_id_all": {IDOnAll, unix.PerfBitSampleIDAll}, "use_clockid": {UseClock, unix.PerfBitUseClockID},
	}
	fieldNames = map[string][2]Fields{
		"IP": {FieldIP, unix.PERF_SAMPLE_IP}, "TID": {FieldThread, unix.PERF_SAMPLE_TID}, "TIME": {FieldTime, unix.PERF_SAMPLE_TIME},
		"ADDR": {FieldAddress, unix.PERF_SAMPLE_ADDR}, "READ": {FieldRead, unix.PERF_SAMPLE_READ}, "ID": {FieldID, unix.PERF_SAMPLE_ID},
		"CALLCHAIN": {FieldCallChain, unix.PERF_SAMPLE_CALLCHAIN}, "CPU": {FieldCPU, unix.PERF_SAMPLE_CPU},
		"PERIOD": {FieldPeriod, unix.PERF_SAMPLE_PERIOD}, "STREAM_ID": {FieldStreamID, unix.PERF_SAMPLE_STREAM_ID},
		"RAW": {FieldRaw, unix.PERF_SAMPLE_RAW}, "BRANCH_STACK": {FieldBranches, unix.PERF_SAMPLE_BRANCH_STACK},
		"REGS_USER": {FieldUserRegs, unix.PERF_SAMPLE_REGS_USER}, "STACK_USER": {FieldUserStack, unix.PERF_SAMPLE_STACK_USER},
		"IDENTIFIER": {FieldIdentifier, unix.PERF_SAMPLE_IDENTIFIER},
	}
)

func TestConstantsAreTheKernels(t *testing.T) {
	for name, values := range flagNames {
		if values[0] != values[1] {
			t.Errorf("%s is %#x, want %#x", name, values[0], values[1])
		}
	}
	for name, values := range fieldNames {
		if values[0] != values[1] {
			t.Errorf("%s is %#x, want %#x", name, values[0], values[1])
		}
	}
	for i, values := range [][2]uint64{
		{CacheMisses.Config, unix.PERF_COUNT_HW_CACHE_MISSES}, {CacheReferences.Config, unix.PERF_COUNT_HW_CACHE_REFERENCES},
		{Retired.Config, unix.PERF_COUNT_HW_INSTRUCTIONS}, {CPUClock.Config, unix.PERF_COUNT_SW_CPU_CLOCK},
		{PageFaults.Config, unix.PERF_COUNT_SW_PAGE_FAULTS}, {MinorFaults.Config, unix.PERF_COUNT_SW_PAGE_FAULTS_MIN},
		{Dummy.Config, unix.PERF_COUNT_SW_DUMMY}, {typeCache, unix.PERF_TYPE_HW_CACHE},
		{LastLevelMisses.Config, unix.PERF_COUNT_HW_CACHE_LL | unix.PERF_COUNT_HW_CACHE_RESULT_MISS<<16},
		{readGroup, unix.PERF_FORMAT_GROUP}, {readLost, unix.PERF_FORMAT_LOST}, {branchHardwareIndex, unix.PERF_SAMPLE_BRANCH_HW_INDEX},
		{1 << preciseShift, unix.PerfBitPreciseIPBit1}, {clockMonotonic, unix.CLOCK_MONOTONIC}, {miscBuildID, unix.PERF_RECORD_MISC_MMAP_BUILD_ID},
		{uint64(kindMapping2), unix.PERF_RECORD_MMAP2}, {uint64(KindLostSamples), unix.PERF_RECORD_LOST_SAMPLES},
	} {
		if values[0] != values[1] {
			t.Errorf("constant %d is %#x, want %#x", i, values[0], values[1])
		}
	}
}

func TestAttrHasTheKernelsLayout(t *testing.T) {
	want := Attr{Type: 1, Config: 2, Rate: 3, Fields: 4, ReadFormat: 5, Flags: 6, UserRegs: 7, StackSize: 8, Clock: 9}
	system := want.system()
	system.Branch_sample_type, want.BranchType, want.Size = 10, 10, uint32(unsafe.Sizeof(*system))
	data, err := binary.Append(nil, binary.LittleEndian, system)
	if got := DecodeAttr(data); err != nil || got != want {
		t.Errorf("got %+v, %v, want %+v", got, err, want)
	}
}

// askedByPerf returns the first attribute that perf tries, which it prints even without counters.
func askedByPerf(t *testing.T, args ...string) (attr Attr) {
	t.Helper()
	output, _ := exec.Command(testenv.Program(t, "perf"), args...).CombinedOutput()
	_, text, found := strings.Cut(string(output), "perf_event_attr:\n")
	if !found {
		t.Fatalf("perf printed no attribute:\n%s", output)
	}
	text, _, _ = strings.Cut(text, "\n---")
	for line := range strings.Lines(strings.ReplaceAll(text, "{ sample_period, sample_freq }", "rate")) {
		words := strings.Fields(line)
		value, _ := strconv.ParseUint(words[1], 0, 64)
		switch attr.Flags |= flagNames[words[0]][0]; words[0] {
		case "type":
			attr.Type = uint32(value)
		case "config":
			attr.Config = value & (1<<pmuShift - 1)
		case "rate":
			attr.Rate = value
		case "precise_ip":
			attr.Flags |= Flags(value) << preciseShift
		case "sample_regs_user":
			attr.UserRegs = value
		case "sample_stack_user":
			attr.StackSize = uint32(value)
		case "clockid":
			attr.Clock = int32(value)
		case "sample_type":
			for name := range strings.SplitSeq(words[1], "|") {
				attr.Fields |= fieldNames[name][0]
			}
		case "read_format":
			if strings.HasPrefix(words[1], "TOTAL_TIME_ENABLED|TOTAL_TIME_RUNNING") {
				attr.ReadFormat = readTimeEnabled | readTimeRunning
			}
		}
	}
	return attr
}

func TestAttrsAreThoseThatPerfAsksFor(t *testing.T) {
	needsEvents(t)
	plan := Plan{Inherit: true, StackSize: 8192}
	for _, event := range []Event{CacheMisses, CacheReferences, Retired} {
		want := askedByPerf(t, "stat", "-vv", "-e", event.Name+":u", "true")
		if want.Fields = 0; plan.counterAttr(event, true) != want {
			t.Errorf("counting %s: got %+v, want %+v", event.Name, plan.counterAttr(event, true), want)
		}
	}
	const tracking = TrackCode | TrackData | TrackModes | TrackNames | TrackExec | TrackTasks
	for name, event := range map[string]Event{"cpu-clock:u": CPUClock, "cache-misses:u": CacheMisses} {
		got := plan.samplerAttr(Sampled{event, 1000}, true)
		want := askedByPerf(t, "record", "-vv", "--no-bpf-event", "-N", "-e", name, "-F", "1000", "--call-graph", "dwarf,8192", "-k", "mono", "-d",
			"-o", filepath.Join(t.TempDir(), "perf.data"), "true")
		// perf asks for more than is of use here, names a lone event by no id, and may track on another.
		got.ReadFormat, got.Flags, want.Flags = 0, got.Flags&^tracking, want.Flags&^tracking
		want.Fields, want.UserRegs = want.Fields&got.Fields|FieldIdentifier, want.UserRegs&got.UserRegs
		if got != want {
			t.Errorf("sampling %s: got %+v, want %+v", name, got, want)
		}
	}
}
