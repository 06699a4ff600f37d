package ssh_test

import (
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/proto/prototest"
	"github.com/pinspot/pinspot/ids/internal/proto/ssh"
	"github.com/pinspot/pinspot/internal/testkit/dialogue"
)

type turns = []prototest.Turn

var client, server = prototest.Client, prototest.Server

var (
	player  = prototest.Stream(ssh.Protocol)
	newKeys = dialogue.SSHNewKeys
	ignored = dialogue.SSHPacket(2, newKeys)
)

const banner = "SSH-2.0-a\r\n"

func TestProbe(t *testing.T) {
	prototest.Probes(t, proto.Table.ProbeStream, 80, map[string]string{"SSH-2.0-a": "ssh", "SS": "unknown", "SSH 2.0 a": "failed"})
}

func TestBanners(t *testing.T) {
	player.Check(t, turns{server("welcome\r\nSSH-1.99-b-1 note\n"), client(banner)},
		"0< app-layer-event: invalid_banner", "0< ssh.proto: 1.99", "0< ssh.software: b-1", "0> ssh.proto: 2.0", "0> ssh.software: a",
		`0 record: {"client":{"proto_version":"2.0","software_version":"a"},"server":{"proto_version":"1.99","software_version":"b-1"}}`)
	player.Check(t, turns{client("SSH-2.0-a\r" + newKeys), server(banner + newKeys)}, "0> ssh.software: a", "{Encrypted:true Switching:false Stopped:true}")
	player.Check(t, turns{client("SSH-2.0-a")}, "!ssh.software")
}

func TestLongBanners(t *testing.T) {
	long := strings.Repeat("a", 300)
	for _, end := range []string{"", "\r\n"} {
		player.Check(t, turns{client("SSH-2.0-" + long + end)}, "0> app-layer-event: long_banner", "0> ssh.software: "+long)
	}
	huge := "SSH-2.0-" + strings.Repeat("a", 200<<10) + "\r\n"
	player.Check(t, turns{client(huge + newKeys), server(banner + newKeys)},
		"0> ssh.proto: 2.0", "{Encrypted:true Switching:false Stopped:true}", "hit message_size")
}

func TestOffers(t *testing.T) {
	player.Check(t, turns{client(banner + ignored + dialogue.SSHOffer("x,y")), server(banner + dialogue.SSHOffer("y"))},
		"0> ssh.hassh.string: x,y;aes128-ctr;hmac-sha1;none", "0< ssh.hassh.server.string: y;aes256-ctr;hmac-sha2-256;zlib", "!app-layer-event")
	player.Check(t, turns{client(banner + dialogue.SSHPacket(20, "too short"))}, "!hassh")
}

func TestEncryptionNeedsBothSides(t *testing.T) {
	start := turns{client(banner + ignored + newKeys), server(banner + ignored)}
	player.Check(t, start, "!Encrypted")
	player.Check(t, append(start, server(newKeys)), "{Encrypted:true Switching:false Stopped:true}")
}

func TestAGapWithinAPacketIsPassedOver(t *testing.T) {
	player.Check(t, turns{client(banner + ignored[:8]).ThenLoses(2), client(ignored[10:] + dialogue.SSHOffer("x"))},
		"0> ssh.hassh.string: x;aes128-ctr;hmac-sha1;none")
	player.Check(t, turns{client(banner).ThenLoses(2)}, "{Encrypted:false Switching:false Stopped:true}")
}

func FuzzParser(f *testing.F) {
	player.Fuzz(f, [4]string{banner, banner, ignored + newKeys, newKeys}, [4]string(dialogue.SSH().Turns))
}
