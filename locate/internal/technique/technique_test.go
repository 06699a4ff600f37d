package technique_test

import (
	"strings"
	"testing"

	"github.com/pinspot/pinspot/locate/internal/technique"
)

func TestEveryRowIsComplete(t *testing.T) {
	sids := map[uint32]bool{}
	for _, kind := range technique.Kinds() {
		if kind.Class() == technique.Unknown || kind.Title() == string(kind) || kind.Explanation() == "" {
			t.Errorf("%s lacks a class, a title or an explanation", kind)
		}
		isAttack := kind.Class() == technique.Attack
		for _, sidOf := range []func() (uint32, bool){kind.WatchSID, kind.FileSID} {
			sid, ok := sidOf()
			if ok != isAttack || ok && sids[sid] {
				t.Errorf("%s has the sid %d: each attack needs its own, and no other kind has one", kind, sid)
			}
			sids[sid] = true
		}
		for _, witness := range []technique.Witness{technique.Trace, technique.Replay, technique.Code} {
			text := strings.Join(kind.Evidence(witness, technique.Facts{}), " ")
			if isAttack && text == "" || strings.ContainsAny(text, "{}") {
				t.Errorf("%s has the evidence %q from witness %d", kind, text, witness)
			}
		}
	}
}

// Users' rules and dashboards hold these numbers.
func TestReleasedSIDsStay(t *testing.T) {
	for i, kind := range []technique.Kind{"flush+reload", "flush+flush", "prime+probe", "evict+reload", "hammer"} {
		watch, _ := kind.WatchSID()
		file, _ := kind.FileSID()
		if watch != uint32(9_100_001+i) || file != uint32(9_200_001+i) {
			t.Errorf("%s has the sids %d and %d", kind, watch, file)
		}
	}
}

func TestUnknownKindIsNeitherAttackNorHotspot(t *testing.T) {
	const kind = technique.Kind("from-a-later-release")
	_, hasWatchSID := kind.WatchSID()
	_, hasFileSID := kind.FileSID()
	if kind.Class() != technique.Unknown || hasWatchSID || hasFileSID || kind.Title() != string(kind) {
		t.Errorf("got the class %d and the title %q", kind.Class(), kind.Title())
	}
	if !strings.Contains(kind.Explanation(), "does not know") {
		t.Errorf("got the explanation %q", kind.Explanation())
	}
}

func TestPrecedenceAtItsEdges(t *testing.T) {
	count := func(kind technique.Kind, repeats uint64) technique.Count {
		return technique.Count{Kind: kind, Repeats: repeats}
	}
	for _, test := range []struct {
		part, whole technique.Count // with one repeat fewer, the whole is not enough
		link        technique.Link
	}{
		{count(technique.FlushFlush, 1000), count(technique.FlushReload, 900), technique.SameLines},
		{count(technique.FlushReload, 900), count(technique.FlushFlush, 1001), technique.SameLines},
		{count(technique.PrimeProbe, 1000), count(technique.EvictReload, 500), technique.SameLoop},
		{count(technique.Hammer, 800), count(technique.FlushReload, 100), technique.SameLoop},
		{count(technique.Hammer, 800), count(technique.FlushFlush, 100), technique.SameLoop},
		{count(technique.Hammer, 1e6), count(technique.FlushReload, 500), technique.SameLoop},
		{count(technique.Hammer, 1e6), count(technique.FlushFlush, 500), technique.SameLoop},
	} {
		if got := test.part.PartOf(test.whole); got != test.link {
			t.Errorf("%v in %v: got the link %d, want %d", test.part, test.whole, got, test.link)
		}
		test.whole.Repeats--
		if test.part.PartOf(test.whole) != technique.NoLink {
			t.Errorf("%v is a part of %v", test.part, test.whole)
		}
	}
}

// If each of two findings were a part of the other, both would be dropped.
func TestOnlyAnEarlierKindIsAWhole(t *testing.T) {
	kinds := technique.Kinds()
	for i, part := range kinds {
		for _, whole := range kinds[i:] {
			if part.PartOf(whole) != technique.NoLink {
				t.Errorf("%s is a part of %s", part, whole)
			}
		}
	}
}
