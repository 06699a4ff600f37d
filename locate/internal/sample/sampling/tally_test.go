package sampling

import (
	"testing"

	"github.com/pinspot/pinspot/locate/internal/sample/space"
	"github.com/pinspot/pinspot/locate/report"
)

func TestBlindOnceMostSamplesCannotBeJudged(t *testing.T) {
	for unjudged, want := range map[uint64]bool{50: false, 51: true} {
		c := newCollector(&space.Recorded{}, "", false)
		c.heat[hotObject{name: "absent"}] = map[uint64]report.Heat{0: {Samples: unjudged}}
		c.heat[hotObject{name: "present", analysed: true}] = map[uint64]report.Heat{0: {Samples: 100 - unjudged}}
		if blind := c.sampledProfile(nil, 0).Blind; (blind != "") != want {
			t.Errorf("with %d of 100 samples unjudged, got %q", unjudged, blind)
		}
	}
}
