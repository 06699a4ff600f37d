package sampling

import (
	"github.com/pinspot/pinspot/locate/internal/perf"
	"github.com/pinspot/pinspot/locate/internal/space"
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
	threads map[int]bool
}

func newProcesses(source space.Source, detail space.Detail) *processes {
	return &processes{source: source, detail: detail, live: map[int]*process{}}
}

// see notes that a thread exists.
func (ps *processes) see(pid, tid int) *process {
	p := ps.live[pid]
	if p == nil {
		p = &process{space.New(pid, ps.source, ps.detail), map[int]bool{pid: true}}
		ps.live[pid] = p
		ps.processCount++
		ps.threadCount++
	}
	if !p.threads[tid] {
		p.threads[tid] = true
		ps.threadCount++
	}
	return p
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
		if p := ps.see(r.PID, r.TID); r.IsExec {
			p.space, p.threads = space.New(r.PID, ps.source, ps.detail), map[int]bool{r.PID: true}
		}
	case perf.KindFork:
		if p, parent := ps.see(r.PID, r.TID), ps.live[r.ParentPID]; parent != nil && parent != p {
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
