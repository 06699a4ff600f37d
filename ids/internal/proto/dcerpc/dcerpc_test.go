package dcerpc_test

import (
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/proto/dcerpc"
	"github.com/pinspot/pinspot/ids/internal/proto/prototest"
	"github.com/pinspot/pinspot/internal/testkit/dialogue"
)

type (
	turns = []prototest.Turn
	call  = dialogue.DCERPC
)

const (
	shares, services    = dialogue.ServerService, dialogue.ServiceControl
	first, middle, last = dialogue.FirstFragment, dialogue.MiddleFragment, dialogue.LastFragment

	// How the fields of those interfaces start.
	onShares, onServices = "dcerpc.iface: \x4b\x32\x4f\xc8\x16\x70\x01\xd3\x12\x78\x5a\x47\xbf\x6e\xe1\x88\x01", "dcerpc.iface: \x36\x7a"
)

var (
	client, server    = prototest.Client, prototest.Server
	stream, datagrams = prototest.Stream(dcerpc.Protocol), prototest.Datagrams(dcerpc.Protocol)
)

func TestProbe(t *testing.T) {
	bind, datagram := call{}.Bind(shares), call{}.Datagram(0, 0, "stub")
	prototest.Probes(t, proto.Table.ProbeStream, 135, map[string]string{
		bind: "dcerpc", bind[:8]: "dcerpc", bind[:7]: "unknown", call{BigEndian: true}.Response(""): "dcerpc",
		"\x05\x02" + bind[2:]: "failed", "\x05\x00\x15" + bind[3:]: "failed", bind[:4] + "\x20" + bind[5:]: "failed",
	})
	prototest.Probes(t, proto.Table.ProbeDatagram, 1026, map[string]string{datagram: "dcerpc", datagram[:82]: "failed"})
}

func TestCallInBothByteOrders(t *testing.T) {
	for _, c := range []call{{ID: 1}, {ID: 1, BigEndian: true}} {
		stream.Check(t, turns{client(c.Bind(services, shares)), server(c.BindAck(2, 0)), client(c.Request(1, 15, "ask")), server(c.Response("told"))},
			`0 record: {"request":"BIND","response":"BINDACK","interfaces":[{"uuid":"`+services+`","version":"3.0","ack_result":2},`+
				`{"uuid":"`+shares+`","version":"3.0","ack_result":0}],"call_id":1,"rpc_version":"5.0"}`,
			"1> dcerpc.opnum: 15", "1> "+onShares, "1> dcerpc.stub_data: ask", "1< dcerpc.opnum: 15", "1< "+onShares,
			`1 record: {"request":"REQUEST","response":"RESPONSE","req":{"opnum":15,"frag_cnt":1,"stub_data_size":3},"interfaces":[{"uuid":"`+
				shares+`","version":"3.0","ack_result":0}],"res":{"frag_cnt":1,"stub_data_size":12},"call_id":1,"rpc_version":"5.0"}`)
	}
}

func TestContexts(t *testing.T) {
	bind, alter := call{ID: 1}, call{ID: 2}
	request := client(call{ID: 3}.Request(0, 1, "a"))
	stream.Check(t, turns{client(bind.Bind(shares)), request}, "1> "+onShares)
	stream.Check(t, turns{client(bind.Bind(shares)), server(bind.BindAck(2)), request}, "!dcerpc.iface")
	stream.Check(t, turns{client(bind.Bind(shares)), server(bind.PDU(13, "\x04\x00")), request}, "!dcerpc.iface")
	stream.Check(t, turns{client(bind.Bind(services)), server(bind.BindAck(0)), client(alter.Alter(0, shares)), server(alter.AlterAck(0)), request},
		"2> "+onShares, "!"+onServices)
	stream.Check(t, turns{client(bind.Bind(shares)), server(bind.BindAck(0)), client(alter.Alter(0, services)), server(alter.AlterAck(2)), request},
		"2> "+onShares, "!"+onServices)
}

func TestRejectedContextsDisplaceNoOthers(t *testing.T) {
	junk, refusals := make([]string, 255), make([]int, 255)
	for i := range junk {
		junk[i], refusals[i] = services, 2
	}
	flood := turns{client(call{ID: 2}.Bind(junk...)), server(call{ID: 2}.BindAck(refusals...))}
	all := append(turns{client(call{ID: 1}.Bind(shares)), server(call{ID: 1}.BindAck(0))}, flood...)
	all = append(append(append(all, flood...), flood...), client(call{ID: 3}.Request(0, 1, "a")))
	stream.Check(t, all, "4> "+onShares, "hit transactions")
}

func TestFragments(t *testing.T) {
	piece := func(id int, flags byte, operation int, stub string) prototest.Turn {
		return client(call{ID: id, Flags: flags}.Request(0, operation, stub))
	}
	stream.Check(t, turns{piece(1, first, 1, "a"), piece(2, first, 2, "x"), piece(1, middle, 9, "b"), piece(2, last, 2, "y"), piece(1, last, 3, "c")},
		"0> dcerpc.opnum: 1", "0> dcerpc.opnum: 3", "0> dcerpc.stub_data: abc", "1> dcerpc.stub_data: xy", "!opnum: 9")
	stream.Check(t, turns{piece(1, first, 1, "given up"), piece(1, first, 1, "a"), piece(1, last, 1, "b")},
		"0> dcerpc.stub_data: given up", "1> dcerpc.stub_data: ab")
}

func TestObjectsAndTrailersHideNoStub(t *testing.T) {
	stream.Check(t, turns{client(call{Object: shares}.Request(0, 1, "bare"))}, "0> dcerpc.stub_data: bare")
	stream.Check(t, turns{client(call{Flags: first, AuthLevel: 5}.Request(0, 1, "one w")), client(call{Flags: last, AuthLevel: 5}.Request(0, 1, "ord"))},
		"0> dcerpc.stub_data: one word")
	stream.Check(t, turns{server(call{Flags: first}.Response("one w")), server(call{Flags: last}.Response("ord"))}, "0< dcerpc.stub_data: one word")
}

func TestMissingHalves(t *testing.T) {
	stream.Check(t, turns{server(call{ID: 1}.Response("a")), client(call{ID: 2}.Request(0, 1, "")), server(call{ID: 2}.PDU(3, "\x00\x00\x00\x00"))},
		`0 record: {"request":"REQUEST_LOST","response":"RESPONSE","res":{"frag_cnt":1,"stub_data_size":9},"call_id":1,"rpc_version":"5.0"}`,
		`1 record: {"request":"REQUEST","response":"FAULT","req":{"opnum":1,"frag_cnt":1,"stub_data_size":0},"call_id":2,"rpc_version":"5.0"}`)
}

func TestGapsAndJunk(t *testing.T) {
	long, next := call{ID: 1}.Request(0, 1, "start and the rest"), call{ID: 2}.Request(0, 2, "next")
	stream.Check(t, turns{client(long[:29]).ThenLoses(4), client(long[33:] + next)}, "0> dcerpc.stub_data: start", "1> dcerpc.stub_data: next")
	stream.Check(t, turns{client(long[:3]).ThenLoses(4), client(long[7:] + next)}, "0> dcerpc.stub_data: next")
	stream.Check(t, turns{client(long + "some \x05 junk" + next)}, "1> dcerpc.stub_data: next")
}

func TestBoundsAreCounted(t *testing.T) {
	stream.Check(t, turns{client(strings.Repeat(call{}.Request(0, 1, "a"), 200))}, "199> dcerpc.stub_data: a", "hit transactions")
	if result := stream.Play(t, turns{client(strings.Repeat(call{Flags: middle}.Request(0, 1, strings.Repeat("a", 60_000)), 20))}); !result.Has("hit body_size") {
		t.Errorf("got %s", result)
	}
}

func TestDatagramsInAnyOrder(t *testing.T) {
	piece := func(flags byte, number int, stub string) prototest.Turn {
		return client(call{Flags: flags}.Datagram(0, number, stub))
	}
	datagrams.Check(t, turns{piece(last, 2, "c"), piece(middle, 0, "a"), piece(middle, 0, "x"), piece(middle, 1, "b"), server(call{}.Datagram(2, 0, "d"))},
		"0> dcerpc.opnum: 15", "0> "+onShares, "0> dcerpc.stub_data: abc", "0< dcerpc.stub_data: d")
	datagrams.Check(t, turns{piece(last, 2, "c"), piece(middle, 0, "a")}, "0> dcerpc.stub_data: ac")
	datagrams.Check(t, turns{client(call{BigEndian: true}.Datagram(0, 0, "big"))}, "0> dcerpc.opnum: 15", "0> "+onShares, "0> dcerpc.stub_data: big")
}

func TestDamagedSessions(t *testing.T) {
	var all turns
	for i, turn := range dialogue.DCERPCSession() {
		all = append(all, []func(string) prototest.Turn{client, server}[i%2](turn))
	}
	stream.CheckDamaged(t, all, 25)
}

func FuzzStream(f *testing.F) {
	session := dialogue.DCERPCSession()
	stream.Fuzz(f, [4]string(session[:4]), [4]string(session[4:]))
}

func FuzzDatagrams(f *testing.F) {
	datagrams.Fuzz(f, [4]string(append(dialogue.DCERPCDatagrams(), call{Flags: middle}.Datagram(0, 1, "a"), call{}.Datagram(3, 0, ""))))
}
