package ftp_test

import (
	"testing"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/proto/ftp"
	"github.com/pinspot/pinspot/ids/internal/proto/prototest"
)

type turns = []prototest.Turn

var client, server = prototest.Client, prototest.Server

var player = prototest.Stream(ftp.Protocol)

func TestProbe(t *testing.T) {
	prototest.Probes(t, proto.Table.ProbeStream, 21, map[string]string{"220-hello": "ftp"})
	prototest.Probes(t, proto.Table.ProbeStream, 2121, map[string]string{"user me\r\n": "ftp", "220 (vsFTPd)": "ftp", "220-hello there": "failed"})
	prototest.Probes(t, proto.Table.ProbeStream, 110, map[string]string{"USER someone\r\n": "failed"})
}

// transfer returns a player for the data connection that a conversation announces.
func transfer(t *testing.T, control turns, port uint16) prototest.Player {
	return prototest.Player{Protocol: ftp.DataProtocol, NewParser: func() app.Parser {
		expected := player.Check(t, control).Expected
		if expected == nil || expected.Port != port || expected.Protocol != ftp.DataProtocol {
			t.Fatalf("after %v, port %d must be expected, not %+v", control, port, expected)
		}
		return expected.Parser
	}}
}

var passive = server("227 Entering Passive Mode (192,0,2,1,16,1).\r\n")

func TestFilesGoTheAnnouncedWay(t *testing.T) {
	both := turns{client("up"), server("down")}
	transfer(t, turns{passive, client("RETR a b\r\n")}, 4097).Check(t, both, "0< file.name: a b", "0< file.data: down", "0< whole a b: down")
	transfer(t, turns{server("229 ok (|||5000|)\r\n"), client("stor a\r\n")}, 5000).Check(t, both, "0> file.data: up")
	transfer(t, turns{client("PORT 10,0,0,1,16,2\r\nRETR a\r\n")}, 4098).Check(t, both, "0> file.data: up")
	transfer(t, turns{client("EPRT |2|::1|5001|\r\nSTOR a\r\n")}, 5001).Check(t, both, "0< file.data: down")
}

func TestHole(t *testing.T) {
	data := transfer(t, turns{passive, client("RETR a\r\n")}, 4097)
	data.Check(t, turns{server("ab").ThenLoses(2), server("ef")}, "0< file.data: abef", "0< incomplete")
	data.Check(t, turns{server("").ThenLoses(2), server("cd")}, "0< file.data: cd", "0< incomplete")
}

func TestNoPortNoTransfer(t *testing.T) {
	if expected := player.Check(t, turns{server("227 no numbers\r\n"), client("RETR a\r\n")}).Expected; expected != nil {
		t.Errorf("got %+v", expected)
	}
}

func TestAuthTLS(t *testing.T) {
	player.Check(t, turns{client("AUTH TLS\r\n"), server("234 go\r\n")}, "{Encrypted:false Switching:true Stopped:false}")
}

func FuzzParser(f *testing.F) {
	player.Fuzz(f, [4]string{"PORT 1,2,3,4,5,6\r\nRETR a\r\n", "229 (|||5000|)\r\n", "STOR b\r\n", "234 go\r\n"})
}
