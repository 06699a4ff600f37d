package dcerpc_test

import (
	"testing"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/testkit/dialogue"
	"github.com/pinspot/pinspot/internal/testkit/ruletest"
)

func TestKeywords(t *testing.T) {
	big := call{ID: 1, BigEndian: true, Flags: last}
	ruletest.Check(t, "testdata/keywords.txt", dialogue.Capture(
		dialogue.Dialogue{Port: 135, Turns: dialogue.DCERPCSession()},
		dialogue.Dialogue{Port: 136, Turns: []string{big.Bind(shares), big.BindAck(0), big.Request(0, 7, "\x00\x00\x01\x00big"), big.Response("")}},
		dialogue.Dialogue{Port: 135, Turns: dialogue.DCERPCDatagrams(), UDP: true},
		dialogue.Dialogue{Port: 445, Turns: dialogue.SMB2Session()},
		dialogue.Dialogue{Port: 139, Turns: dialogue.SMB1Session()},
	))
}

func TestBadValuesAreRefused(t *testing.T) {
	for _, option := range []string{
		"dce_iface:4b324fc8", "dce_iface:any_frag", "dce_iface:" + shares + ",1,2", "dce_iface:" + shares + ",>x", "dce_iface:" + shares + ",",
		"dce_opnum:3-1", "dce_opnum:65536", `dce_opnum:""`, "dce_opnum:1,x",
	} {
		rule := "alert tcp any any -> any any (" + option + "; sid:1;)"
		if _, err := ids.LoadRules(ids.RuleOptions{Files: []ids.RuleFile{{Name: "bad", Data: []byte(rule)}}}); err == nil {
			t.Errorf("%s loads", option)
		}
	}
}
