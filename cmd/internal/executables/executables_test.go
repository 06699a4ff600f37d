package executables

import (
	"os"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/specimen"
	"github.com/pinspot/pinspot/locate"
)

func TestAttackLoopBecomesAnAlert(t *testing.T) {
	content, err := os.ReadFile(specimen.Build(t, "attacks/hammer.c", specimen.Optimised...))
	if err != nil {
		t.Fatal(err)
	}
	alerts, err := inspect(t.Context(), locate.Inspector{}, content, "hammer")
	if err != nil || len(alerts) != 1 || alerts[0].SID != 9_200_005 {
		t.Errorf("got %+v, %v", alerts, err)
	}
}

func TestNoAlertHasSIDZero(t *testing.T) {
	for _, kind := range []string{locate.MissHotspot, "from-a-later-release"} {
		if alert, err := alertOf(&locate.Finding{Kind: kind}); err == nil {
			t.Errorf("%s gave %+v", kind, alert)
		}
	}
}

func TestHalfOfAnAttackRanksLowerAndSaysWhy(t *testing.T) {
	for kind, sid := range map[string]uint32{locate.TimedLoad: 9_200_006, locate.FlushOnly: 9_200_007} {
		alert, err := alertOf(&locate.Finding{Kind: kind, InnocentReading: "It may serve a device."})
		if err != nil || alert.SID != sid || alert.Priority <= priority || len(alert.Metadata["innocent_reading"]) != 1 {
			t.Errorf("got %+v, %v", alert, err)
		}
	}
}
