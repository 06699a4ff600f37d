package telnet_test

import (
	"testing"

	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/proto/prototest"
	"github.com/pinspot/pinspot/ids/internal/proto/telnet"
)

type turns = []prototest.Turn

var (
	client, server = prototest.Client, prototest.Server
	player         = prototest.Stream(telnet.Protocol)
)

func TestProbe(t *testing.T) {
	prototest.Probes(t, proto.Table.ProbeStream, 23, map[string]string{"login:": "telnet", "SSH-2.0-toy\r\n": "ssh"})
	prototest.Probes(t, proto.Table.ProbeStream, 2323, map[string]string{"\xff\xfd\x01\xff\xfb\x03": "telnet", "\xff\xfb\x90\x64 of an MP3": "failed"})
}

func TestPromptsEndOnlyWhileLoggingIn(t *testing.T) {
	player.Check(t, turns{server("Hi\r\nlogin: "), client("a: b\r\n"), server("Password: "), client("c\r\n"), server("Last: today\r\n$ ")},
		"frame< data: $ ", "frame< data: Hi\r\nlogin: ", "frame< data: Last: today\r\n", "frame< data: Password: ", "frame> data: a: b\r\n")
}

func TestCommands(t *testing.T) {
	player.Check(t, turns{client("\xff\xfa\x1f\x00\xff\xff\xf0\xff\xf0" + "l\xff\xf1s\xff\xff\n")},
		"frame> ctl: \xff\xf0", "frame> ctl: \xff\xf1", "frame> ctl: \xff\xfa\x1f\x00\xff\xff\xf0",
		"frame> data: l\xff\xf1s\xff\xff\n", "!pdu: \xff\xf1")
}

func TestGapEndsAnOption(t *testing.T) {
	player.Check(t, turns{client("\xff\xfa\x18a").ThenLoses(9), client("ls\n")}, "frame> ctl: \xff\xfa\x18a", "frame> data: ls\n")
}

func FuzzParser(f *testing.F) {
	player.Fuzz(f, [4]string{"\xff\xfd\x03a\n", "\xff\xfa\x18\x01\xff\xf0login: ", "b\xff\xff\xff\xf4\n", "Password: c\n"})
}
