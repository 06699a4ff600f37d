package probe_test

import (
	"slices"
	"testing"

	"github.com/pinspot/pinspot/locate/internal/technique"
)

// usual is a number of rounds that no limit is near.
const usual = 40

// An edge is a program with one number in it, and the two values between which its verdict turns.
type edge struct {
	limit         string
	found, passed int
	run           func(p *program, n int)
}

func checkEdges(t *testing.T, kind technique.Kind, edges []edge) {
	t.Helper()
	for _, e := range edges {
		for n, want := range map[int]bool{e.found: true, e.passed: false} {
			p := newProgram()
			e.run(p, n)
			if p.shows(kind) != want {
				t.Errorf("%s: with %d, found is %v", e.limit, n, !want)
			}
		}
	}
}

// flushReload flushes lines, and times the load of each. The first flush finds no line known to be clean.
func flushReload(p *program, lines []uint64, repeats int) {
	p.rounds(1+repeats, func(int) {
		p.flush(lines...)
		p.timedOneByOne(lines)
	})
}

// reloadWith times the reload of a line together with something else.
func reloadWith(p *program, other func()) {
	p.rounds(usual, func(int) {
		p.flush(watched)
		p.timed(func() {
			p.load(watched)
			other()
		})
	})
}

// reloadSeldom flushes a line while it is clean, and reloads it in only some of the rounds.
func reloadSeldom(p *program, flushes, reloads int, reload func(...uint64)) {
	p.flush(watched)
	p.rounds(flushes, func(round int) {
		p.flush(watched)
		if round < reloads {
			reload(watched)
		}
	})
}

func TestFlushReloadAtItsEdges(t *testing.T) {
	checkEdges(t, technique.FlushReload, []edge{
		{"MinRecurrence", 8, 7, func(p *program, n int) { flushReload(p, []uint64{watched}, n) }},
		{"MaxWatchedLines", 1024, 1025, func(p *program, n int) { flushReload(p, spaced(watched, n, line), 8) }},
		{"MinRecurrenceInBuffer", 100, 99, func(p *program, n int) { flushReload(p, spaced(watched, 1025, line), n) }},
		{"MaxTracedInstructions", 200, 201, func(p *program, n int) { reloadWith(p, func() { p.work(n) }) }},
		{"MaxTracedAccesses", 16, 17, func(p *program, n int) { reloadWith(p, func() { p.store(spaced(elsewhere, n-1, 1)...) }) }},
		{"MaxTimedLines", 4, 5, func(p *program, n int) {
			lines := spaced(watched, n, line)
			p.rounds(usual, func(int) {
				p.flush(lines...)
				p.timedLoad(lines...)
			})
		}},
		{"MinReloadedShare", 100, 99, func(p *program, n int) { reloadSeldom(p, 800, n, p.timedLoad) }},
		{"MinRepeats", 500, 499, func(p *program, n int) { reloadSeldom(p, 5000, n, p.timedLoad) }},
		{"maxIntervalInstructions, in the timer's function", 20_000, 20_001, func(p *program, n int) {
			p.rounds(usual, func(int) {
				p.flush(watched)
				p.ReadTimer(timer)
				p.load(watched)
				p.Step(p.node, 1, n, false)
				p.Step(p.node, 1, 0, false)
				p.ReadTimer(timer)
			})
		}},
	})
}

func TestFlushFlushAtItsEdges(t *testing.T) {
	checkEdges(t, technique.FlushFlush, []edge{
		{"MaxTimedFlushes", 2, 3, func(p *program, n int) {
			p.rounds(usual, func(int) { p.timed(func() { p.flush(spaced(watched, n, line)...) }) })
		}},
		{"WriteBackShare, of 100 flushes", 24, 25, func(p *program, n int) {
			others := spaced(elsewhere, 99, line)
			p.flush(others...)
			p.rounds(usual, func(int) {
				p.timed(func() { p.flush(watched) })
				p.store(others[:n]...)
				p.flush(others...)
			})
		}},
	})
}

func TestHammeringAtItsEdges(t *testing.T) {
	checkEdges(t, technique.Hammer, []edge{
		{"MaxHammeredLines", 32, 33, func(p *program, n int) {
			lines := spaced(watched, n, line)
			p.rounds(usual, func(int) {
				p.repeat(p.left, n, func(i int) { p.load(lines[i]) })
				p.repeat(p.right, n, func(i int) { p.flush(lines[i]) })
			})
		}},
		{"MaxHammeredInStep", 64, 65, func(p *program, n int) {
			lines := spaced(watched, n, line)
			p.rounds(usual, func(int) {
				p.repeat(p.left, n, func(i int) {
					p.load(lines[i])
					p.flush(lines[i])
				})
			})
		}},
		{"MaxTracedTouches", 2, 3, func(p *program, n int) {
			p.rounds(usual, func(int) {
				p.load(spaced(watched, n, 1)...)
				p.flush(watched)
			})
		}},
		{"MinHammeredShare", 100, 99, func(p *program, n int) { reloadSeldom(p, 400, n, p.load) }},
	})
}

func timedWalk(p *program, addrs ...[]uint64) {
	p.rounds(usual, func(int) { p.timedLoad(slices.Concat(addrs...)...) })
}

// primedWalk loads some lines untimed before each of the first rounds, and times a walk in all.
func primedWalk(p *program, priming, set []uint64, primedRounds int) {
	p.timedLoad(elsewhere + line) // from here on, accesses are followed
	p.Syscall()
	p.rounds(usual, func(round int) {
		if round < primedRounds {
			p.load(priming...)
		}
		p.timedLoad(set...)
	})
}

func colliding(count int) []uint64 { return spaced(pool, count, page) }

// scattered returns lines of which none is in the first set, and at most three in any other.
func scattered(count int) (addrs []uint64) {
	for i := range uint64(count) {
		addrs = append(addrs, elsewhere+i/63*page+(1+i%63)*line)
	}
	return addrs
}

func TestPrimeProbeAtItsEdges(t *testing.T) {
	checkEdges(t, technique.PrimeProbe, []edge{
		{"MinSetSize", 6, 5, func(p *program, n int) { timedWalk(p, colliding(n)) }},
		{"MinWays", 4, 3, func(p *program, n int) { timedWalk(p, spaced(pool, n, 32<<10)) }},
		{"MinOuterStride", 32 << 10, 16 << 10, func(p *program, n int) { timedWalk(p, spaced(pool, 4, n)) }},
		{"MaxSetSize", 40, 41, func(p *program, n int) { timedWalk(p, colliding(n)) }},
		{"MaxPrimedSetSize", 512, 513, func(p *program, n int) { primedWalk(p, colliding(n), colliding(n), usual) }},
		{"PrimedWalksShare", 21, 20, func(p *program, n int) { primedWalk(p, colliding(100), colliding(100), n) }},
		{"PrimedMissesShare", 75, 74, func(p *program, n int) { primedWalk(p, colliding(n), colliding(100), usual) }},
		{"MaxWordsUsed", 3, 4, func(p *program, n int) { timedWalk(p, colliding(8), spaced(pool, n, 8), spaced(pool+page, n, 8)) }},
		{"lines that are used in full", 1, 2, func(p *program, n int) {
			timedWalk(p, colliding(8), spaced(pool, 8, 8), spaced(pool+page, 8*(n-1), 8))
		}},
		{"MaxPasses, over 8 lines", 64, 65, func(p *program, n int) { timedWalk(p, slices.Repeat(colliding(8), 9)[:n]) }},
		{"MaxOtherLinesShare, of 20", 14, 15, func(p *program, n int) { timedWalk(p, colliding(20), scattered(n)) }},
		{"MinCrowdedShare, of 8 accesses", 71, 72, func(p *program, n int) {
			timedWalk(p, colliding(8), slices.Repeat(scattered(8), 8)[:n-8])
		}},
		{"MaxSetsAtOnce", 4, 5, func(p *program, n int) {
			var sets [][]uint64
			for _, first := range spaced(pool, n, line) {
				sets = append(sets, spaced(first, 8, page))
			}
			timedWalk(p, sets...)
		}},
		{"MaxInstructionsPerAccess, for 8", 480, 481, func(p *program, n int) {
			p.rounds(usual, func(int) {
				p.timed(func() {
					p.load(colliding(8)...)
					p.work(n)
				})
			})
		}},
		{"maxIntervalUses", 2047, 2048, func(p *program, n int) {
			primedWalk(p, colliding(512), slices.Repeat(colliding(512), 4)[:n], usual)
		}},
		{"MinSetSize, line by line", 6, 5, func(p *program, n int) { p.rounds(usual, func(int) { p.timedOneByOne(colliding(n)) }) }},
		{"MaxSetSize, line by line", 40, 41, func(p *program, n int) { p.rounds(usual, func(int) { p.timedOneByOne(colliding(n)) }) }},
	})
}

// evictReload times a load of some lines after each eviction.
func evictReload(p *program, lines []uint64, evict func()) {
	p.rounds(usual, func(int) {
		evict()
		p.timedLoad(lines...)
	})
}

func TestEvictReloadAtItsEdges(t *testing.T) {
	one := []uint64{watched}
	checkEdges(t, technique.EvictReload, []edge{
		{"ways", 8, 7, func(p *program, n int) { evictReload(p, one, func() { p.load(colliding(n)...) }) }},
		{"MaxTimedLines", 4, 5, func(p *program, n int) {
			evictReload(p, spaced(watched, n, line), func() { p.load(colliding(8)...) })
		}},
		{"nearby", 23, 24, func(p *program, n int) {
			evictReload(p, one, func() {
				for _, addr := range colliding(8) {
					p.load(addr, addr+uint64(n))
				}
			})
		}},
		{"watchedAfterProbe", 50_000_000 - 1, 50_000_000, func(p *program, n int) {
			evictReload(p, one, func() {
				p.work(n)
				p.load(colliding(8)...)
			})
		}},
		{"NeighbourMissesShare, of 20", 9, 10, func(p *program, n int) {
			fresh := uint64(pool) // no evictor comes twice, so only its aim can give it away
			evictReload(p, one, func() {
				p.load(spaced(fresh, 19, page)...)
				p.load(spaced(fresh+line, n, page)...)
				fresh += 19 * page
			})
		}},
	})
}

func TestOnlyTheLatestCountersAreTimers(t *testing.T) {
	for count, want := range map[int]bool{4: true, 5: false} {
		p := newProgram()
		for _, addr := range spaced(watched, count, line) {
			p.space.NewThread().Counts(addr)
		}
		if p.IsCounter(watched) != want {
			t.Errorf("of %d counters, the first is a timer: %v", count, !want)
		}
	}
}
