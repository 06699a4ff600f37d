package quic_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/proto/prototest"
	"github.com/pinspot/pinspot/ids/internal/proto/quic"
	"github.com/pinspot/pinspot/internal/testkit/dialogue"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

type turns = []prototest.Turn

var (
	client, server = prototest.Client, prototest.Server
	player         = prototest.Datagrams(quic.Protocol)

	crypto               = dialogue.QUICCrypto
	clientEnd, serverEnd = ends(dialogue.QUIC1, "original")
	hello, serverHello   = dialogue.QUICHello("a.example"), dialogue.TLSServerHello("", dialogue.TLSChoose13)
	opening              = clientEnd.Packet(0, crypto(0, hello))
	googleHello          = dialogue.QUICGoogleHello("SNI", "g.example", "VER", "Q0xx")
)

const (
	readReply = "ja3s.string: 771,49199,43"
	checksum  = "a hash of 12"
)

func ends(version dialogue.QUICVersion, name string) (ofClient, ofServer dialogue.QUICEnd) {
	return dialogue.QUICEnd{QUICVersion: version, Name: name}, dialogue.QUICEnd{QUICVersion: version, Name: name, IsServer: true}
}

func damaged(packet string) string {
	return packet[:len(packet)-1] + string([]byte{^packet[len(packet)-1]})
}

func TestProbe(t *testing.T) {
	unknownVersion := opening[:1] + "\x1a\x2a\x3a\x4a" + opening[5:] + strings.Repeat("\x00", 1200)
	google := dialogue.QUICGoogle().Turns[0]
	prototest.Probes(t, proto.Table.ProbeDatagram, 7000, map[string]string{
		opening: "quic", google: "quic", opening[:40]: "failed", unknownVersion: "failed", dialogue.QUICShort: "failed",
	})
	prototest.Probes(t, proto.Table.ProbeDatagram, 443, map[string]string{
		unknownVersion: "quic", dialogue.QUICShort: "quic", "\x16\xfe\xfd" + strings.Repeat("\x00", 30): "failed",
	})
}

func TestDNSOnThePortIsNotTaken(t *testing.T) {
	queries := map[string]string{}
	for id := range 256 {
		queries[string([]byte{byte(id)})+traffic.Query("some.example")[1:]] = "dns"
	}
	prototest.Probes(t, proto.Table.ProbeDatagram, 443, queries)
}

func TestOpening(t *testing.T) {
	sent := dialogue.QUICOpening(dialogue.QUIC2, "a.example").Turns
	result := player.Check(t, turns{client(sent[0]), client(sent[2]), server(sent[3]), client(sent[4]), server(sent[5])},
		`0 record: {"version":"v2"}`, "1> quic.sni: a.example", "2< "+readReply, "!3>", "!3<", "!app-layer-event")
	const extensions = `{"name":"signature_algorithms","type":13,"values":["1027","2052"]},{"name":"alpn","type":16,"values":["h3"]},` +
		`{"name":"supported_versions","type":43,"values":["Tls13"]}]}`
	if !result.Has(extensions) {
		t.Errorf("got %q", result.Lines)
	}
}

func TestDrafts(t *testing.T) {
	for number, salt := range map[string]string{
		"\xff\x00\x00\x16": "7fbcdb0e7c66bbe9193a96cd21519ebd7a02644a", "\xfa\xce\xb0\x02": "c3eef712c72ebb5a11a7d2432bb46365bef9f502",
		"\xff\x00\x00\x1d": "afbfec289993d24c9e9786f19c6111e04390a899", "\xff\x00\x00\x22": dialogue.QUIC1.Salt,
	} {
		end, _ := ends(dialogue.QUICVersion{Number: number, Salt: salt, Labels: "quic", Initial: 0xc0}, "name")
		player.Check(t, turns{client(end.Packet(0, crypto(0, hello)))}, "0> quic.version: "+number, "0> quic.sni: a.example")
	}
}

func TestPiecesInAnyOrderAndAgain(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		var frames []string
		for at := 0; at < len(hello); at += 9 {
			end := min(at+9+random.IntN(9), len(hello))
			frames = append(frames, slices.Repeat([]string{crypto(at, hello[at:end])}, 1+random.IntN(2))...)
		}
		random.Shuffle(len(frames), func(i, j int) { frames[i], frames[j] = frames[j], frames[i] })
		var played turns
		for some := range slices.Chunk(frames, 1+random.IntN(5)) {
			played = append(played, client(clientEnd.Packet(byte(len(played)), some...)))
		}
		if result := player.Play(t, played); strings.Count(result.String(), "quic.sni: a.example") != 1 {
			t.Fatalf("got:\n%s", result)
		}
	}
}

func TestOtherPacketsHideNoHello(t *testing.T) {
	player.Check(t, turns{client(clientEnd.Other(1) + clientEnd.Other(1) + opening + "\x00\x00")}, "1> quic.sni: a.example", "!app-layer-event")
	player.Check(t, turns{client(damaged(opening) + opening)}, "0> app-layer-event: failed_decrypt", "1> quic.sni: a.example")
	player.Check(t, turns{client(clientEnd.Packet(0, "\x03\x01\x00\x01\x00\x00\x00\x01\x02\x03", crypto(0, hello)))}, "0> quic.sni: a.example")
}

func TestRetry(t *testing.T) {
	again, answer := ends(dialogue.QUIC1, "server")
	player.Check(t, turns{client(opening), server(serverEnd.Other(3)), client(again.Packet(1, crypto(0, hello))), server(answer.Packet(0, crypto(0, serverHello)))},
		"0> quic.sni: a.example", "2> quic.sni: a.example", "3< "+readReply, "!app-layer-event")
}

func TestAForgedRetryChangesNothing(t *testing.T) {
	player.Check(t, turns{client(opening), server(serverEnd.Other(3)), server(serverEnd.Packet(0, crypto(0, serverHello)))}, "2< "+readReply)
}

func TestASecondConnectionOnTheFlow(t *testing.T) {
	second, _ := ends(dialogue.QUIC1, "another")
	player.Check(t, turns{client(opening), client(opening), client(second.Packet(0, crypto(0, dialogue.QUICHello("b.example"))))},
		"0> quic.sni: a.example", "1> quic.sni: b.example")
}

func TestTheServerMayPreferAnotherVersion(t *testing.T) {
	_, answer := ends(dialogue.QUIC2, "original")
	player.Check(t, turns{client(opening), server(answer.Packet(0, crypto(0, serverHello)))}, "1< "+readReply)
}

func TestGoogle(t *testing.T) {
	const ack, stream = "\x60\x01\x00\x00\x01\x01\x01\x01\x01\x00\x00\x00\x00\x00", "\x80\x01"
	protected, _ := ends(dialogue.QUICVersion{Number: "Q050", Salt: "504574efd066fe2f9d945cfcdbd3a7f0d3b56b45", Labels: "quic", Initial: 0xc0}, "name")
	for number, packet := range map[string]string{
		"35": "\x0doriginalQ035\x01" + checksum + "\xa0\x01" + string([]byte{byte(len(googleHello)), 0}) + googleHello,
		"43": "\x19originalQ043\x00\x01" + checksum + ack + "\x06\x00\x01" + stream + googleHello,
		"44": "\xffQ044\x50original\x00\x00\x00\x01" + checksum + stream + googleHello,
		"50": protected.Packet(0, "\x08"+crypto(0, googleHello)[1:]),
	} {
		player.Check(t, turns{client(packet)}, "0> quic.sni: g.example", "0> quic.cyu.string: "+number+",SNI-VER")
	}
}

func FuzzParser(f *testing.F) {
	player.Fuzz(f, [4]string(dialogue.QUICOpening(dialogue.QUIC1, "a").Turns), [4]string{dialogue.QUICGoogle().Turns[0], serverEnd.Other(3)})
}

// FuzzFrames gets past the protection, which FuzzParser cannot.
func FuzzFrames(f *testing.F) {
	f.Add(crypto(9, hello[9:])+dialogue.QUICAck, crypto(0, hello[:9]), crypto(0, serverHello))
	f.Fuzz(func(t *testing.T, first, second, reply string) {
		result := player.Play(t, turns{client(clientEnd.Packet(0, first)), client(clientEnd.Packet(1, second)), server(serverEnd.Packet(0, reply+"\x00\x00\x00"))})
		if result.Has("failed_decrypt") {
			t.Errorf("got:\n%s", result)
		}
	})
}
