package imap_test

import (
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/proto/imap"
	"github.com/pinspot/pinspot/ids/internal/proto/prototest"
)

type turns = []prototest.Turn

var (
	client, server = prototest.Client, prototest.Server
	player         = prototest.Stream(imap.Protocol)
)

const switching = "{Encrypted:false Switching:true Stopped:false}"

func TestProbe(t *testing.T) {
	prototest.Probes(t, proto.Table.ProbeStream, 1143, map[string]string{
		"* OK ready\r\n": "imap", "a001 capability\r\n": "imap", "no CAPABILITY here\r\n": "failed", "* 3 apples\r\n": "failed",
	})
}

func TestSwitchToTLS(t *testing.T) {
	player.Check(t, turns{client("a1 starttls\r\n"), server("* OK wait\r\na1 OK go\r\n")}, switching)
	player.Check(t, turns{client("a1 STARTTLS\r\n"), server("a1 NO\r\na1 OK go\r\n")}, "!Switching")
	player.Check(t, turns{client("a1 NOOP\r\na2 STARTTLS\r\n"), server("a1 OK done\r\n")}, "!Switching")
}

func TestTheRestIsNotRead(t *testing.T) {
	player.Check(t, turns{client(strings.Repeat("a FETCH 1 ALL\r\n", 33))}, "{Encrypted:false Switching:false Stopped:true}")
}

func FuzzParser(f *testing.F) {
	player.Fuzz(f, [4]string{"a CAPABILITY\r\n", "* OK\r\n", "b STARTTLS\r\n", "b OK\r\n"})
}
