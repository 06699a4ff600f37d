package sampling

import (
	"testing"

	"github.com/pinspot/pinspot/locate/internal/sample/perf"
	"github.com/pinspot/pinspot/locate/internal/sample/space"
)

func TestOnlyLaterRecordsDiscardListedMappings(t *testing.T) {
	const parent, pid, listedAt, addr = 10, 11, 100, 0x1000
	for name, test := range map[string]struct {
		record perf.Record
		isKept bool
	}{
		"earlier exec": {perf.Record{Kind: perf.KindName, IsExec: true, Time: listedAt - 1}, true},
		"earlier fork": {perf.Record{Kind: perf.KindFork, ParentPID: parent, Time: listedAt - 1}, true},
		"later exec":   {perf.Record{Kind: perf.KindName, IsExec: true, Time: listedAt + 1}, false},
		"later fork":   {perf.Record{Kind: perf.KindFork, ParentPID: parent, Time: listedAt + 1}, false},
	} {
		ps := newProcesses(&space.Live{}, space.ProgramOnly)
		ps.see(parent, parent)
		ps.see(pid, pid).list([]perf.Mapping{{Start: addr, End: 2 * addr}}, listedAt)
		test.record.PID, test.record.TID = pid, pid
		ps.follow(&test.record)
		if isKept := ps.spaceOf(pid).MappingAt(addr) != nil; isKept != test.isKept {
			t.Errorf("%s: the mapping is kept: %v, want %v", name, isKept, test.isKept)
		}
	}
}

func TestChildIsJoinedOnlyByAForkAfterItsParentWas(t *testing.T) {
	const parent, pid, listedAt = 10, 11, 100
	for name, test := range map[string]struct {
		record   perf.Record
		isJoined bool
	}{
		"sample alone": {perf.Record{Kind: perf.KindSample, Sample: &perf.Sample{InUser: true}, Time: listedAt + 1}, false},
		"earlier fork": {perf.Record{Kind: perf.KindFork, ParentPID: parent, Time: listedAt - 1}, false},
		"later fork":   {perf.Record{Kind: perf.KindFork, ParentPID: parent, Time: listedAt + 1}, true},
	} {
		ps := newProcesses(&space.Live{}, space.ProgramOnly)
		ps.see(parent, parent).list(nil, listedAt)
		test.record.PID, test.record.TID = pid, pid
		ps.follow(&test.record)
		if got := ps.isJoined(pid, pid); got != test.isJoined {
			t.Errorf("%s: joined is %v, want %v", name, got, test.isJoined)
		}
	}
}
