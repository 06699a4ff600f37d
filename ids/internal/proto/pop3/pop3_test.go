package pop3_test

import (
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/proto/pop3"
	"github.com/pinspot/pinspot/ids/internal/proto/prototest"
	"github.com/pinspot/pinspot/internal/testkit/dialogue"
)

type turns = []prototest.Turn

var (
	client, server = prototest.Client, prototest.Server
	player         = prototest.Stream(pop3.Protocol)
)

func TestProbe(t *testing.T) {
	prototest.Probes(t, proto.Table.ProbeStream, 110, map[string]string{"+OK\r\n": "pop3", "capa\r\n": "pop3", "STATISTICS\r\n": "failed"})
	prototest.Probes(t, proto.Table.ProbeStream, 6379, map[string]string{"+OK ready\r\n": "pop3", "+OK\r\n+OK\r\n": "failed"})
}

func TestRecords(t *testing.T) {
	player.Check(t, turns{server("+OK hello\r\n"), client("pass a b\r\nLIST\r\nLIST 1\r\n"), server("-ERR no\r\n+OK\r\n..1 5\r\n.\r\n+OK 1 5\r\n")},
		`0 record: {"response":{"success":true,"status":"OK","header":"hello","data":[]}}`,
		`1 record: {"request":{"command":"pass","args":["a","b"]},"response":{"success":false,"status":"ERR","header":"no","data":[]}}`,
		`2 record: {"request":{"command":"LIST","args":[]},"response":{"success":true,"status":"OK","header":"","data":[".1 5"]}}`,
		`3 record: {"request":{"command":"LIST","args":["1"]},"response":{"success":true,"status":"OK","header":"1 5","data":[]}}`,
		"!app-layer-event")
}

func TestSecretsOfSASLAreNotLogged(t *testing.T) {
	player.Check(t, turns{server("+OK\r\n"), client("AUTH LOGIN\r\n"), server("+ VXNlcg==\r\n"), client("secret\r\n"), server("+\r\n"), client("secret\r\n"), server("+OK\r\n"), client("STAT\r\n")},
		"2> pop3.command: <SASL DATA>", "3> pop3.command: <SASL DATA>", "4> pop3.command: STAT", "!secret", "!app-layer-event")
}

func TestAttachments(t *testing.T) {
	for _, command := range []string{"RETR 1\r\n", "TOP 1 99\r\n"} {
		player.Check(t, turns{client(command + "NOOP\r\n"), server("+OK 5 octets\r\n" + dialogue.Mail + ".\r\n+OK done\r\n")},
			"0< file.name: notes.txt", "0< file.data: first mark", "0< whole notes.txt: first mark", "1< pop3.status: +OK done")
	}
	player.Check(t, turns{client("RETR 1\r\nNOOP\r\n"), server("-ERR no\r\n+OK done\r\n")}, "1< pop3.status: +OK done")
}

func TestClientThatDoesNotWait(t *testing.T) {
	player.Check(t, turns{client("USER a\r\nPASS b\r\nRETR 1\r\n"), server("+OK hello\r\n+OK\r\n+OK\r\n+OK\r\n" + dialogue.Mail + ".\r\n")},
		"2< file.data: first mark", "3< pop3.status: +OK hello")
}

func TestHoleInAMail(t *testing.T) {
	before, after, _ := strings.Cut(dialogue.Mail, "X-Mailer: toy 1.0\r\n")
	player.Check(t, turns{client("RETR 1\r\n"), server("+OK\r\n" + before).ThenLoses(19), server(after + ".\r\n")},
		"0< file.data: first mark", "0< incomplete notes.txt: first mark")
}

func TestSwitchToTLS(t *testing.T) {
	player.Check(t, turns{client("STLS\r\n"), server("+OK go\r\n")}, "{Encrypted:false Switching:true Stopped:false}")
	player.Check(t, turns{client("STLS\r\n"), server("-ERR no\r\n")}, "!Switching")
}

func TestEvents(t *testing.T) {
	line := func(start string, size int) string { return start + strings.Repeat("a", size-len(start)-2) + "\r\n" }
	player.Check(t, turns{client(line("PASS ", 256)), server(line("+OK ", 512))}, "!app-layer-event")
	player.Check(t, turns{client(line("PASS ", 257)), server(line("+OK ", 513))}, "0> app-layer-event: request_too_long", "0< app-layer-event: response_too_long")
	player.Check(t, turns{client("TOP 1\r\nXYZZY\r\n")}, "0> app-layer-event: incorrect_argument_count", "1> app-layer-event: unknown_command")
	player.Check(t, turns{client(strings.Repeat("NOOP\r\n", 300))}, "257> app-layer-event: too_many_transactions")
}

func FuzzParser(f *testing.F) {
	player.Fuzz(f, [4]string{"AUTH A\r\nRETR 1\r\n", "+ \r\n+OK\r\n" + dialogue.Mail + ".\r\n", "a\r\nUIDL\r\nSTLS\r\n", "-ERR\r\n+OK\r\n1 a\r\n.\r\n+OK\r\n"})
}
