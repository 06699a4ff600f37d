package detect_test

import (
	"testing"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/testkit/ruletest"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

func TestDsizeGoesByThePacketAndNotByTheStreamThatItBringsUp(t *testing.T) {
	var capture traffic.Capture
	capture.Exchange("10.0.0.1:40000", "192.0.2.1:80", traffic.Get("a", "/"), traffic.OK("text"))
	count := func(size string) int {
		return len(ruletest.Events(t, &capture, ids.Options{}, "alert tcp any any -> any any (dsize:"+size+"; sid:1;)"))
	}
	const messages = 2
	empty := len(capture.Frames) - messages
	for size, want := range map[string]int{"0": empty, "<1": empty, "<5": empty, "!9": messages, ">0": messages} {
		if got := count(size); got != want {
			t.Errorf("dsize:%s fires %d times, want %d", size, got, want)
		}
	}
}
