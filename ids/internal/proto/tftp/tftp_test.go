package tftp_test

import (
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/proto/prototest"
	"github.com/pinspot/pinspot/ids/internal/proto/tftp"
	"github.com/pinspot/pinspot/internal/testkit/dialogue"
	"github.com/pinspot/pinspot/internal/testkit/ruletest"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

type turns = []prototest.Turn

var client, server = prototest.Client, prototest.Server

var (
	datagrams = prototest.Datagrams(tftp.Protocol)

	packet, block, ack = dialogue.TFTPPacket, dialogue.TFTPBlock, dialogue.TFTPAck
	read, write        = packet(1, "boot.cfg", "octet"), packet(2, "saved.cfg", "NetASCII")
	full               = strings.Repeat("x", 512)
	inEights           = packet(6, "tsize", "19", "BlkSize", "8")
)

const host, bootServer, newPort = "10.0.0.1:40000", "192.0.2.69:69", "192.0.2.69:50000"

func TestProbe(t *testing.T) {
	oddMode := packet(1, "a", "binary")
	prototest.Probes(t, proto.Table.ProbeDatagram, 9999, map[string]string{read: "tftp", write: "tftp", oddMode: "failed", ack(1): "failed"})
	prototest.Probes(t, proto.Table.ProbeDatagram, 69, map[string]string{oddMode: "tftp", ack(1): "tftp", "junk": "failed"})
}

func TestBothKindsOfTransfer(t *testing.T) {
	datagrams.Check(t, turns{client(read), server(block(1, full)), client(ack(1)), server(block(2, "end")), server(block(2, "end"))},
		`0 record: {"packet":"read","file":"boot.cfg","mode":"octet"}`, "1< whole boot.cfg: "+full+"end", "!2<")
	datagrams.Check(t, turns{client(write), server(ack(0)), server(block(1, "forged")), client(block(1, full)), client(block(2, ""))},
		`0 record: {"packet":"write","file":"saved.cfg","mode":"netascii"}`, "1> whole saved.cfg: "+full)
}

func TestBlocksOfAWindowComeInAnyOrder(t *testing.T) {
	datagrams.Check(t, turns{
		client(read), server(inEights), server(block(1, "11111111")), client(read), server(block(3, "333")), server(block(2, "22222222")),
	}, "1< whole boot.cfg: 1111111122222222333")
}

func TestBlockNumbersStartAgain(t *testing.T) {
	const blocks = 1<<16 + 10
	conversation := turns{client(read), server(inEights)}
	for number := 1; number <= blocks; number++ {
		conversation = append(conversation, server(block(number, "12345678")))
	}
	result := datagrams.Play(t, append(conversation, server(block(blocks+1, "end"))))
	if !result.Has("whole boot.cfg: " + strings.Repeat("12345678", blocks) + "end") {
		t.Errorf("got\n%s", result)
	}
}

func TestAFileThatIsNotWhole(t *testing.T) {
	datagrams.Check(t, turns{client(read), server(block(1, full))}, "1< file.data: "+full, "1< incomplete")
	datagrams.Check(t, turns{client(read), server(block(1, full)), server(block(3, "end"))}, "1< incomplete")
	datagrams.Check(t, turns{client(read), server(block(1, full)), client("\x00\x05\x00\x03full\x00"), server(block(2, ""))}, "1< incomplete")
}

func download() *traffic.Capture {
	var c traffic.Capture
	c.Add(
		traffic.Datagram(host, bootServer, read),
		traffic.Datagram(newPort, host, block(1, full)), traffic.Datagram(host, newPort, ack(1)),
		traffic.Datagram(newPort, host, block(2, "end")), traffic.Datagram(host, newPort, ack(2)))
	return &c
}

func TestKeywords(t *testing.T) { ruletest.Check(t, "testdata/keywords.txt", download()) }

func TestOnlyTheRequestIsLogged(t *testing.T) {
	if records := ruletest.Logged(t, download(), "tftp", nil); len(records) != 1 || records[0].Subject != "boot.cfg" {
		t.Errorf("got %v", records)
	}
}

func TestAnUploadToANewPort(t *testing.T) {
	var c traffic.Capture
	c.Add(traffic.Datagram(host, bootServer, write), traffic.Datagram(newPort, host, ack(0)), traffic.Datagram(host, newPort, block(1, "secret")))
	alerts := ruletest.Events(t, &c, ids.Options{}, `alert tftp any any -> any any (file.data; content:"secret"; sid:1;)`)
	if len(alerts) != 1 || alerts[0].Source.String() != host || alerts[0].Field("tftp.file") != "saved.cfg" {
		t.Errorf("got %v", alerts)
	}
}

func TestARequestDoesNotHideAnotherProtocolOnItsPort(t *testing.T) {
	var c traffic.Capture
	query := traffic.Datagram(newPort, host, traffic.Query("a.example"))
	c.Add(traffic.Datagram(host, bootServer, read), query, query)
	if alerts := ruletest.Events(t, &c, ids.Options{}, `alert dns any any -> any any (dns.query; content:"a.example"; sid:1;)`); len(alerts) == 0 {
		t.Error("no alert")
	}
}

func FuzzDatagrams(f *testing.F) {
	datagrams.Fuzz(f, [4]string{read, inEights, ack(0), block(1, "end")}, [4]string{write, ack(0), block(2, full), ack(1)})
}
