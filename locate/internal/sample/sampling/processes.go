package sampling

import (
	"github.com/pinspot/pinspot/locate/internal/sample/perf"
	"github.com/pinspot/pinspot/locate/internal/sample/space"
)

// processes follows which processes live, and what they have mapped.
type processes struct {
	source                    space.Source
	detail                    space.Detail
	live                      map[int]*process
	processCount, threadCount int
}

type process struct {
	space   *space.Space
	threads map[int]coverage
	// listedAt is when its mappings were read from the kernel. An earlier exec or fork must not discard
	// them: events are attached one CPU at a time, so the records that followed it may be missing.
	listedAt uint64
}

// coverage says whether a thread has all the events. One that is started while its parent is being
// joined inherits only some, so samples of it prove nothing.
type coverage bool

const (
	glimpsed coverage = false
	joined   coverage = true
)

func newProcesses(source space.Source, detail space.Detail) *processes {
	return &processes{source: source, detail: detail, live: map[int]*process{}}
}

// see notes that a thread exists.
func (ps *processes) see(pid, tid int) *process {
	p := ps.live[pid]
	if p == nil {
		p = &process{space: space.New(pid, ps.source, ps.detail), threads: map[int]coverage{pid: glimpsed}}
		ps.live[pid] = p
		ps.processCount++
		ps.threadCount++
	}
	if _, known := p.threads[tid]; !known {
		p.threads[tid] = glimpsed
		ps.threadCount++
	}
	return p
}

func (ps *processes) isJoined(pid, tid int) bool {
	p := ps.live[pid]
	return p != nil && p.threads[tid] == joined
}

// list notes what a process had mapped at a time.
func (p *process) list(mappings []perf.Mapping, at uint64) {
	p.listedAt = at
	for _, m := range mappings {
		p.space.Map(m)
	}
}

func (ps *processes) spaceOf(pid int) *space.Space {
	if p := ps.live[pid]; p != nil {
		return p.space
	}
	return space.New(pid, ps.source, ps.detail)
}

func (ps *processes) follow(r *perf.Record) {
	if r.PID <= 0 { // the kernel, or the idle task
		return
	}
	switch r.Kind {
	case perf.KindMapping:
		ps.see(r.PID, r.TID).space.Map(*r.Mapping)
	case perf.KindName:
		if p := ps.see(r.PID, r.TID); r.IsExec && r.Time >= p.listedAt {
			p.space, p.threads = space.New(r.PID, ps.source, ps.detail), map[int]coverage{r.PID: p.threads[r.PID]}
		}
	case perf.KindFork:
		p, parent := ps.see(r.PID, r.TID), ps.live[r.ParentPID]
		if parent != nil && r.Time >= parent.listedAt {
			p.threads[r.TID] = joined
		}
		if parent != nil && parent != p && r.Time >= p.listedAt {
			p.space = parent.space.Fork(r.PID)
		}
	case perf.KindExit:
		if p := ps.live[r.PID]; p != nil {
			if delete(p.threads, r.TID); len(p.threads) == 0 {
				delete(ps.live, r.PID)
			}
		}
	case perf.KindSample:
		if r.Sample.InUser { // the kernel goes on running after a thread's exit is recorded
			ps.see(r.PID, r.TID)
		}
	}
}
