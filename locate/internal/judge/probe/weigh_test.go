package probe

import (
	"testing"

	"github.com/pinspot/pinspot/locate/internal/judge/dataflow"
	"github.com/pinspot/pinspot/locate/internal/technique"
)

func everyConduct() (all []conduct) {
	for values := dataflow.Dropped; values <= dataflow.Overwritten; values++ {
		for traits := range 1 << 4 {
			has := func(bit int) bool { return traits>>bit&1 != 0 }
			all = append(all, conduct{wasStudied: true, values: values, isLive: has(0), isFenced: has(1), isPrimed: has(2), summarises: has(3)})
		}
	}
	return all
}

func TestLiveDataThatIsUsedIsNoEvictionSet(t *testing.T) {
	for _, c := range everyConduct() {
		isAttack := c.weigh(technique.PrimeProbe) == finding{}
		if isAttack && (c.isLive && c.values != dataflow.Dropped || c.values == dataflow.Used) {
			t.Errorf("%+v is an attack", c)
		}
	}
}

func TestEverySignOfAnAttackIsNeverPassedOver(t *testing.T) {
	for _, c := range everyConduct() {
		if c.isFenced && c.isPrimed && !c.summarises && c.weigh(technique.PrimeProbe).isOrdinary {
			t.Errorf("%+v is not reported", c)
		}
	}
}

func TestWhatWasNotFollowedIsSuspicious(t *testing.T) {
	c := conduct{isFenced: true}
	got := c.weigh(technique.EvictReload)
	if got.isOrdinary || got.innocentReading == "" {
		t.Errorf("got %+v", got)
	}
}

func TestSharesOfConductAtTheirEdges(t *testing.T) {
	hasWrittenLines := func(written int) bool {
		set := &tally{lastWindow: 2}
		for i := range 100 {
			set.watched = append(set.watched, &watchedLine{hasOtherWriter: i < written})
		}
		return areLive([]*tally{set})
	}
	leavesRoom := func(counted tally) bool {
		s := &suspect{Count: technique.Count{Repeats: 100}, tallies: []*tally{&counted}}
		return New(nil).conductOf(s).leavesRoom
	}
	for _, edge := range []struct {
		limit           string
		inside, outside int
		holds           func(n int) bool
	}{
		{"MinLiveShare", 25, 24, hasWrittenLines},
		{"StrayShare", 26, 25, func(n int) bool {
			return prevailing(dataflow.Fates{dataflow.Chased: uint64(100 - n), dataflow.Used: uint64(n)}) == dataflow.Used
		}},
		{"UsualShare", 50, 49, func(n int) bool { return leavesRoom(tally{waited: uint64(n)}) }},
		{"AlwaysShare", 89, 90, func(n int) bool { return leavesRoom(tally{touched: uint64(n)}) }},
		{"a write before the last probe", 1, 2, func(n int) bool {
			return areLive([]*tally{{lastWindow: 2, watched: []*watchedLine{{writtenIn: uint64(n)}}}})
		}},
	} {
		if !edge.holds(edge.inside) || edge.holds(edge.outside) {
			t.Errorf("%s: got %v inside, and %v outside", edge.limit, edge.holds(edge.inside), edge.holds(edge.outside))
		}
	}
}

func TestOneLiveLineIsEnoughForADoubtAboutASum(t *testing.T) {
	set := []*tally{{watched: []*watchedLine{{number: 1, hasOtherWriter: true}, {number: 2}}}}
	for sink, wantsDoubt := range map[uint64]bool{1: false, 2: true} {
		c := conduct{wasStudied: true, values: dataflow.Folded, isFenced: true, isPrimed: true}
		c.hasLiveLine = haveLiveLines(set, map[uint64]bool{sink: true})
		hasDoubt := c.weigh(technique.PrimeProbe).innocentReading != ""
		if hasDoubt != wantsDoubt {
			t.Errorf("with its own sink in line %d, a doubt is %v", sink, hasDoubt)
		}
	}
}
