package ssh_test

import (
	"testing"

	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/proto/prototest"
	"github.com/pinspot/pinspot/ids/internal/proto/ssh"
)

type turns = []prototest.Turn

var client, server = prototest.Client, prototest.Server

var player = prototest.Stream(ssh.Protocol)

const (
	exchange = "\x00\x00\x00\x08\x00\x14\x00\x00\x00\x02\x00\x15" // with the bytes of newKeys inside
	newKeys  = "\x00\x00\x00\x02\x00\x15"
)

func TestProbe(t *testing.T) {
	prototest.Probes(t, proto.Table.ProbeStream, 80, map[string]string{"SSH-2.0-a": "ssh", "SS": "unknown", "SSH 2.0 a": "failed"})
}

func TestBanners(t *testing.T) {
	player.Check(t, turns{server("welcome\r\nSSH-1.99-b-1 note\n"), client("SSH-2.0-a\r\n")},
		"0< ssh.proto: 1.99", "0< ssh.software: b-1 note", "0> ssh.proto: 2.0", "0> ssh.software: a")
}

func TestEncryptionNeedsBothSides(t *testing.T) {
	start := turns{client("SSH-2.0-a\r\n" + exchange + newKeys), server("SSH-2.0-b\r\n" + exchange)}
	player.Check(t, start, "!Encrypted")
	player.Check(t, append(start, server(newKeys)), "{Encrypted:true Switching:false Stopped:true}")
}

func FuzzParser(f *testing.F) {
	player.Fuzz(f, [4]string{"SSH-2.0-a\r\n", "SSH-2.0-b\r\n", exchange + newKeys, newKeys})
}
