package alertpcap

import (
	"bytes"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids/internal/capture"
	"github.com/pinspot/pinspot/ids/internal/eve"
	"github.com/pinspot/pinspot/ids/internal/packet"
)

// add gives a recorder one batch, of one frame.
func add(t *testing.T, r Recorder, flow, number uint64, data string) {
	frame := &capture.Frame{Data: []byte(data), Link: capture.LinkRaw}
	if err := r.Add([]packet.Packet{{Frame: frame}}, []eve.Place{{Flow: flow, Packet: number}}); err != nil {
		t.Fatal(err)
	}
}

func alert(r Recorder, flow, number uint64, message string) {
	r.Alert(&eve.Record{Head: eve.Head{Alert: &eve.Alert{Signature: message}}, Place: eve.Place{Flow: flow, Packet: number}})
}

func TestLiveTrafficHasABoundedPast(t *testing.T) {
	const filler = 100
	var out bytes.Buffer
	r := ForLive(&out, filler*frameUpkeep)
	add(t, r, 1, 1, "(forgotten)")
	for flow := range uint64(filler) {
		add(t, r, 10+flow, 1, "(harmless)")
	}
	add(t, r, 2, 1, "(first)")
	alert(r, 2, 2, "(alert)")
	add(t, r, 2, 2, "(second)")
	add(t, r, 2, 3, "(third)")
	alert(r, 2, 3, "(at the end)")
	alert(r, 1, 2, "(too late)")
	r.End(2)
	add(t, r, 1, 2, "(rest)")
	written := out.String()

	shortened, err := r.Close()
	if p := r.(*past); shortened != 1 || err != nil || len(p.queue) > filler || len(p.byFlow) > filler || len(p.alerted) != 1 {
		t.Errorf("%d flows lack their start, %d frames and %d flows are held: %v", shortened, len(p.queue), len(p.byFlow), err)
	}
	if strings.Contains(written, "(forgotten)") || strings.Contains(written, "(harmless)") {
		t.Errorf("got %q", written)
	}
	for _, want := range []string{"(first)", "(second)", "(alert)", "(third)", "(rest)", "(too late)", "(at the end)"} {
		var isThere bool
		if _, written, isThere = strings.Cut(written, want); !isThere {
			t.Fatalf("%s is missing or out of order in %q", want, out.String())
		}
	}
}
