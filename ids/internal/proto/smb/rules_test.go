package smb_test

import (
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/testkit/dialogue"
	"github.com/pinspot/pinspot/internal/testkit/ruletest"
)

func TestKeywords(t *testing.T) {
	encrypted := dialogue.NetBIOS("\xfdSMB" + strings.Repeat("\x00", 32) + "\x0a" + strings.Repeat("\x00", 15) + "ciphertext")
	ruletest.Check(t, "testdata/keywords.txt", dialogue.Capture(
		dialogue.Dialogue{Port: 445, Turns: dialogue.SMB2Session()},
		dialogue.Dialogue{Port: 139, Turns: dialogue.SMB1Session()},
		dialogue.Dialogue{Port: 446, Turns: []string{write(0, "ab").Data + write(1, "bc").Data + encrypted, encrypted}},
	))
}

func TestAlertHasItsRecord(t *testing.T) {
	capture := dialogue.Capture(dialogue.Dialogue{Port: 445, Turns: dialogue.SMB2Session()})
	events := ruletest.Events(t, capture, ids.Options{}, `alert smb any any -> any any (dcerpc.stub_data; content:"in a pipe"; sid:1;)`)
	if len(events) != 1 || events[0].Field("smb.dcerpc.interfaces.uuid") != dialogue.ServerService {
		t.Errorf("got %v", events)
	}
}
