package probe

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/judge/dataflow"
	"github.com/pinspot/pinspot/locate/internal/technique"
)

// conduct is how a suspect goes about what it does, which tells an attack from ordinary code that
// meets the same rule.
type conduct struct {
	wasStudied  bool
	values      dataflow.Fate // of the lines that it times or hammers
	isLive      bool          // the program writes to them
	hasLiveLine bool          // or at least to one
	// sinks are the lines that it writes while it is timed. A variable for its sum may lie in the set.
	sinks map[uint64]bool

	isFenced   bool
	isPrimed   bool // it also goes over the set untimed, to no other end
	summarises bool // its times go into statistics, as a profiler's do
	onlySums   bool // and surely into no more than a sum or a histogram
	// leavesRoom means that something else has the chance to use a flushed line before it is timed.
	leavesRoom bool
}

func (d *Detector) conductOf(s *suspect) conduct {
	var fenced, waited, touched uint64
	for _, t := range s.tallies {
		fenced += t.fenced
		waited += t.waited
		touched += t.touched
	}
	isShared := slices.ContainsFunc(s.tallies, func(t *tally) bool { return t.isShared })
	isTouchedAtTimes := 0 < touched && !technique.AlwaysShare.IsReached(touched, s.Repeats)
	c := conduct{
		isLive:     areLive(s.tallies),
		isFenced:   technique.UsualShare.IsReached(fenced, s.Repeats),
		leavesRoom: isShared || isTouchedAtTimes || technique.UsualShare.IsReached(waited, s.Repeats),
	}
	studied := d.studies[s.group]
	if studied != nil && studied.acts > 0 {
		c.follow(s, studied)
	}
	return c
}

func (c *conduct) follow(s *suspect, studied *study) {
	lines := s.lines()
	var sets [setCount]bool // whose other lines evict
	for line := range lines {
		sets[line%setCount] = s.Kind == technique.EvictReload
	}
	flow := dataflow.Follow(studied.steps(), func(addr uint64) bool { return lines[lineOf(addr)] })

	timed, untimed := studied.split(flow.Accesses)
	c.wasStudied = true
	c.values = fateOfLines(timed)
	if c.values == dataflow.Chased && studied.isUsual(flow.PayloadUses()) {
		c.values = dataflow.Folded // the walk has a result, as a sum has
	}
	c.sinks = linesWrittenBy(timed)
	c.isLive = c.isLive && !flow.KeepsTimesInLines
	c.hasLiveLine = haveLiveLines(s.tallies, c.sinks) && !flow.KeepsTimesInLines
	summaries := flow.Summaries(studied.windows)
	c.summarises = studied.isUsual(summaries.Likely)
	c.onlySums = studied.isUsual(summaries.Sure)

	switch s.Kind {
	case technique.PrimeProbe:
		c.isPrimed = c.primes(dataflow.FatesOf(untimed), uint64(len(timed))) && !studied.isUsual(flow.Differences)
	case technique.EvictReload:
		evicting := dataflow.Follow(studied.steps(), func(addr uint64) bool { return sets[setOf(addr)] && !lines[lineOf(addr)] })
		evictors := dataflow.FatesOf(evicting.Accesses)
		c.isPrimed = technique.UsualShare.IsReached(c.idleAmong(evictors), evictors.Total())
	}
}

func linesWrittenBy(accesses []dataflow.Access) map[uint64]bool {
	lines := map[uint64]bool{}
	for _, access := range accesses {
		if access.IsWrite {
			lines[lineOf(access.Addr)] = true
		}
	}
	return lines
}

// primes reports whether untimed accesses are about as many as the timed ones. Far more, with a result,
// are work that a profiler times only now and then.
func (c *conduct) primes(untimed dataflow.Fates, timed uint64) bool {
	idle := c.idleAmong(untimed)
	isSampledWork := c.values != dataflow.Dropped && idle > technique.MaxPasses*timed
	return idle > 0 && technique.UsualShare.IsReached(idle, timed) && !isSampledWork
}

// idleAmong counts the untimed accesses that may have no end but to fill the cache. Writes count if the
// timed accesses read nothing, or if the lines are live, so that no more than suspicion can follow.
func (c *conduct) idleAmong(fates dataflow.Fates) uint64 {
	idle := fates[dataflow.Dropped] + fates[dataflow.Chased] + fates[dataflow.Prefetched] + fates[dataflow.Folded]
	if c.values == dataflow.Dropped || c.values == dataflow.Overwritten || c.isLive {
		idle += fates[dataflow.Overwritten]
	}
	return idle
}

// isUsual reports whether something happened for most of the study's windows.
func (s *study) isUsual(count uint64) bool {
	return count > 0 && technique.UsualShare.IsReached(count, uint64(len(s.windows)))
}

// split returns the accesses within the study's windows, and the rest. Hammering has no windows.
func (s *study) split(accesses []dataflow.Access) (timed, untimed []dataflow.Access) {
	if s.act == hammered {
		return accesses, nil
	}
	for _, access := range accesses {
		_, isTimed := slices.BinarySearch(s.windows, access.Window)
		if isTimed {
			timed = append(timed, access)
		} else {
			untimed = append(untimed, access)
		}
	}
	return timed, untimed
}

// fateOfLines gives each line one vote, so that a busy variable which lies in the set by chance counts little.
func fateOfLines(accesses []dataflow.Access) dataflow.Fate {
	var votes dataflow.Fates
	for _, fates := range dataflow.FatesByLine(accesses) {
		votes[prevailing(fates)]++
	}
	return prevailing(votes)
}

// prevailing returns the fate that makes the most of a value, among those that are more than strays.
func prevailing(fates dataflow.Fates) dataflow.Fate {
	var count uint64
	for fate := dataflow.Overwritten; fate > dataflow.Dropped; fate-- {
		count += fates[fate]
		if fates[fate] > 0 && technique.StrayShare.IsExceeded(count, fates.Total()) {
			return fate
		}
	}
	return dataflow.Dropped
}

// signs counts the three things that an attack without a flush needs, and ordinary code seldom does.
func (c *conduct) signs() (count int) {
	for _, isShown := range []bool{c.isFenced, c.isPrimed, !c.summarises} {
		if isShown {
			count++
		}
	}
	return count
}
