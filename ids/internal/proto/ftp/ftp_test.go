package ftp_test

import (
	"strings"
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
	prototest.Probes(t, proto.Table.ProbeStream, 110, map[string]string{"USER someone\r\n": "pop3"})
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

func TestClientThatDoesNotWait(t *testing.T) {
	control := turns{client("PASV\r\nRETR a\r\n"), server("220 hello\r\n"), passive}
	transfer(t, control, 4097).Check(t, turns{server("down")}, "0< file.data: down")
	player.Check(t, control, "0> ftp.command: PASV", "0> ftp.dynamic_port: 4097", "2< ftp.completion_code: 220", "!file_before_port")
}

func TestOtherTransfers(t *testing.T) {
	transfer(t, turns{passive, client("APPE log\r\n")}, 4097).Check(t, turns{client("up")}, "0> file.data: up", `0 record: {"filename":"log","command":"APPE"}`)
	transfer(t, turns{passive, client("STOU\r\n")}, 4097).Check(t, turns{client("up")}, "0> file.name: <stou>")
	transfer(t, turns{passive, client("MLSD\r\n")}, 4097).Check(t, turns{server("a\r\n")}, `0 record: {"command":"MLSD"}`, "!file.data")
}

func TestPortsAsTheyAreWritten(t *testing.T) {
	for _, offer := range []string{"227 =192,0,2,1,16,1", "227 Mode 2 (192, 0, 2, 1, 16, 1) for 30 s", "229 Mode (v2) (!!!4097!)"} {
		transfer(t, turns{server(offer + "\r\n"), client("RETR a\r\n")}, 4097).NewParser()
	}
}

func TestRepliesOfSeveralLines(t *testing.T) {
	player.Check(t, turns{client("\xff\xf4\xff\xf2feat \r\nPWD\n"), server("211-These:\r\n200 is no end\r\n211 End\r\n257\r\n")},
		`0 record: {"command":"FEAT","completion_code":["211"],"reply":["211-These:","200 is no end","End"],"reply_received":"yes","reply_truncated":false}`,
		`1 record: {"command":"PWD","completion_code":["257"],"reply_received":"yes","reply_truncated":false}`)
}

func TestLongLinesHideNothing(t *testing.T) {
	long := strings.Repeat("x", 5000)
	player.Check(t, turns{client("CWD " + long + "\r\n")}, "0> ftp.command_data: "+long, "0> app-layer-event: request_command_too_long",
		`0 record: {"command":"CWD","command_data":"`+long[:4092]+`","command_truncated":true,"reply_received":"no","reply_truncated":false}`)
	player.Check(t, turns{client(strings.Repeat(long, 30) + "\r\nPWD\r\n")}, "1> ftp.command: PWD", "hit message_size")
}

func TestRepliesStayPairedInAFlood(t *testing.T) {
	result := player.Play(t, turns{client(strings.Repeat("NOOP\n", 600) + "PWD\n"), server(strings.Repeat("200 ok\n", 600) + "257 here\n")})
	if !result.Has("600< ftp.reply: here") || !result.Has("hit transactions") {
		t.Errorf("got %.2000s", result)
	}
}

func TestLostReply(t *testing.T) {
	player.Check(t, turns{client("USER a\r\n"), server("").ThenLoses(9), client("PWD\r\n"), server("257 here\r\n")}, "1< ftp.reply: here", "!0< ")
}

func TestAuthTLS(t *testing.T) {
	player.Check(t, turns{client("AUTH TLS\r\n"), server("234 go\r\n")}, "{Encrypted:false Switching:true Stopped:false}")
	player.Check(t, turns{client("NOOP\r\n"), server("234 go\r\n")}, "!Switching")
}

func FuzzParser(f *testing.F) {
	player.Fuzz(f, [4]string{"PORT 1,2,3,4,5,6\r\nRETR a\r\n", "229 (|||5000|)\r\n", "STOR b\r\n", "234 go\r\n"})
}
