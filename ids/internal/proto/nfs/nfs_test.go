package nfs_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/proto/nfs"
	"github.com/pinspot/pinspot/ids/internal/proto/prototest"
	"github.com/pinspot/pinspot/internal/testkit/dialogue"
	"github.com/pinspot/pinspot/internal/testkit/ruletest"
)

type turns = []prototest.Turn

const unstable, synced = 0, 2

var (
	client, server    = prototest.Client, prototest.Server
	stream, datagrams = prototest.Stream(nfs.Protocol), prototest.Datagrams(nfs.Protocol)

	words, opaque, record = dialogue.XDRWords, dialogue.XDROpaque, dialogue.RPCRecord
	write, read, data     = dialogue.NFS3Write, dialogue.NFS3Read, dialogue.NFS3Data
)

func byTurns(messages ...string) (all turns) {
	for i, message := range messages {
		all = append(all, []func(string) prototest.Turn{client, server}[i%2](message))
	}
	return all
}

func onBoth(t *testing.T, all turns, want ...string) {
	t.Helper()
	datagrams.Check(t, all, want...)
	all = slices.Clone(all)
	for i := range all {
		all[i].Data = record(all[i].Data)
	}
	stream.Check(t, all, want...)
}

func TestProbe(t *testing.T) {
	call, reply := read(1, "f", 0), data(1, 1, "a")
	portMapper := call[:12] + words(100000) + call[16:]
	prototest.Probes(t, proto.Table.ProbeStream, 2049, map[string]string{record(call): "nfs", record(reply): "nfs", record(call)[:20]: "unknown"})
	prototest.Probes(t, proto.Table.ProbeStream, 9999, map[string]string{record(call): "nfs", record(reply): "failed", record(portMapper): "failed"})
	prototest.Probes(t, proto.Table.ProbeDatagram, 2049, map[string]string{call: "nfs", reply: "nfs", reply[:24]: "failed"})
	prototest.Probes(t, proto.Table.ProbeDatagram, 111, map[string]string{call: "nfs", reply: "failed", portMapper: "failed"})
}

func TestEachVersion(t *testing.T) {
	onBoth(t, byTurns(dialogue.NFS2Session()...), "1< whole old.txt: version 2", "3> whole new.txt: written 2", "!app-layer-event")
	onBoth(t, byTurns(dialogue.NFS3Session()...), "2< whole notes.txt: some notes",
		`4 record: {"version":3,"procedure":"WRITE","filename":"report.tmp","hhash":"b5385ca","id":5,"file_tx":true,"type":"response","status":"OK",`+
			`"write":{"first":true,"last":true,"last_xid":7,"chunks":2}}`,
		`4 rpc: {"xid":5,"status":"ACCEPTED","auth_type":"UNIX","creds":{"machine_name":"desk","uid":1000,"gid":100}}`,
		"4> whole report.tmp: the yearly report",
		`5 record: {"version":3,"procedure":"RENAME","filename":"report.tmp","hhash":"16f4f95b","id":6,"file_tx":false,"type":"response","status":"OK",`+
			`"rename":{"from":"report.tmp","to":"report.txt"}}`, "!app-layer-event")
	onBoth(t, byTurns(dialogue.NFS4Session()...), "0> whole four.txt: in a compound", "1< whole four.txt: in a compound",
		`2 record: {"version":4,"procedure":"REMOVE","filename":"four.txt","id":3,"file_tx":false,"type":"response","status":"OK"}`, "!app-layer-event")
}

func TestErrorsAreNotMalformed(t *testing.T) {
	const noEntry = 2
	lookUp := dialogue.NFSCall(1, 3, 3, opaque("root"), opaque("absent"))
	onBoth(t, byTurns(lookUp, dialogue.NFSReply(1, noEntry, words(0)), lookUp, words(1, 1, 1, 1, 5)),
		`0 record: {"version":3,"procedure":"LOOKUP","filename":"absent","id":1,"file_tx":false,"type":"response","status":"ERR_NOENT"}`,
		`1 rpc: {"xid":1,"status":"DENIED","auth_type":"UNIX","creds":{"machine_name":"desk","uid":1000,"gid":100}}`, "!app-layer-event")
}

func TestRepliesInAnyOrder(t *testing.T) {
	asks := turns{client(read(1, "f", 0)), client(read(2, "f", 2)), client(read(3, "f", 4))}
	onBoth(t, append(asks, server(data(3, 1, "")), server(data(2, 1, "cd")), server(data(1, 0, "ab"))), "0< whole : abcd", "!1<")
}

func TestFileThatIsStoredInSteps(t *testing.T) {
	page := strings.Repeat("p", 4096)
	onBoth(t, turns{client(write(1, "f", 0, synced, page)), client(write(2, "f", 4096, unstable, page)), client(dialogue.NFS3Commit(3, "f")),
		client(write(4, "f", 8192, synced, "end"))}, "0> whole : "+page+page+"end")
	onBoth(t, turns{client(write(1, "f", 0, synced, page)), client(write(2, "f", 0, synced, "anew"))}, "0> whole : "+page, "1> whole : anew")
	onBoth(t, turns{client(write(1, "f", 0, unstable, "never stored"))}, "0> file.data: never stored", "0> incomplete")
}

func TestCompoundsThatUseWhatTheyOpen(t *testing.T) {
	root, open, put := dialogue.NFS4Put("root"), dialogue.NFS4Open("a"), words(22, 0)
	onBoth(t, byTurns(dialogue.NFS4Call(1, root, open, dialogue.NFS4Write(0, "a"), dialogue.NFS4Write(1, "b"), dialogue.NFS4Close())), "0> whole a: ab")
	onBoth(t, byTurns(dialogue.NFS4Call(1, root, words(15)+opaque("a"), words(3, 1), dialogue.NFS4Read(0)),
		dialogue.NFS4Reply(1, put, words(15, 0), words(3, 0, 1, 1), words(25, 0, 1)+opaque("ab"))), "0< whole a: ab")
	onBoth(t, byTurns(dialogue.NFS4Call(1, root, words(68)+dialogue.NFS4Read(0)[4:]),
		dialogue.NFS4Reply(1, put, words(68, 0, 1, 2, 0, 0, 0)+opaque("a")+words(0, 0, 1)+opaque("b"))), "0< whole : ab")
}

func TestChecksummedArguments(t *testing.T) {
	call := write(1, "f", 0, synced, "signed")
	arguments := call[len(dialogue.NFSCall(1, 3, 7)):]
	header := func(service int) string {
		return call[:24] + words(6) + opaque(words(1, 0, 1, service, 0)) + words(6) + opaque("sum")
	}
	onBoth(t, byTurns(header(2)+opaque(words(1)+arguments)+opaque("sum")), "0> whole : signed")
	onBoth(t, byTurns(header(3)+opaque("ciphertext")), "!0>")
}

func TestRecordsOfAnyShape(t *testing.T) {
	long := strings.Repeat("0123456789", 20_000)
	call := write(1, "f", 0, synced, long)
	stream.CheckLong(t, turns{client(record(call))}, "0> whole : "+long)
	stream.Check(t, turns{client(record(call[:3], "", call[3:90], call[90:150_000], call[150_000:]) + record(write(2, "g", 0, synced, "next")))},
		"0> whole : "+long, "1> whole : next", "!app-layer-event")
}

func TestGaps(t *testing.T) {
	call, next := record(write(1, "f", 0, synced, "abcdefgh")), record(write(2, "g", 0, synced, "next"))
	stream.Check(t, turns{client(call[:len(call)-6]).ThenLoses(4), client("gh" + next)}, "0> file.data: abgh", "0> incomplete", "1> whole : next", "!app-layer-event")
	stream.Check(t, turns{client(call[:2]).ThenLoses(4), client(call[6:] + next)}, "0> whole : next", "!app-layer-event")
	stream.Check(t, turns{client(call[30:] + next)}, "0> whole : next", "!app-layer-event")
	stream.Check(t, turns{client(record(read(7, "f", 0))), server("").ThenLoses(9), server("the rest" + record(data(7, 1, "ab")))}, "0< whole : ab")
}

func TestEvents(t *testing.T) {
	call := write(1, "f", 0, synced, "abcd")
	onBoth(t, byTurns(call[:len(call)-2]), "0> app-layer-event: malformed_data")
	onBoth(t, byTurns(call[:len(call)-8]+words(1<<25)), "0> app-layer-event: write_request_too_large")
	onBoth(t, byTurns(read(1, "f", 0), dialogue.NFSReply(1, 0, words(0, 0, 0, 1<<25))), "1< app-layer-event: read_response_too_large")
	onBoth(t, byTurns(dialogue.NFSCall(1, 5, 0)), "0> app-layer-event: non_existing_version")
	stream.Check(t, turns{client(record(call) + strings.Repeat("junk", 9))}, "1> app-layer-event: malformed_data")

	var reads, calls turns
	for i := range 1024 {
		reads = append(reads, client(read(i, "f", 1+i)), server(data(i, 0, "a")))
		calls = append(calls, client(read(i, "f", 0)))
	}
	datagrams.Check(t, reads[:130], "0< app-layer-event: read_queue_cnt_exceeded")
	datagrams.Check(t, calls, "1> app-layer-event: too_many_transactions", "hit transactions")
}

func TestKeywords(t *testing.T) {
	ruletest.Check(t, "testdata/keywords.txt", dialogue.Capture(
		dialogue.Dialogue{Port: 2049, Turns: append(dialogue.NFS2Session(), "some junk"), UDP: true},
		dialogue.Dialogue{Port: 2049, Turns: dialogue.RPCRecords(dialogue.NFS3Session())},
		dialogue.Dialogue{Port: 2049, Turns: dialogue.RPCRecords(dialogue.NFS4Session())},
	))
}

func TestDamagedSessions(t *testing.T) {
	all := slices.Concat(dialogue.NFS2Session(), dialogue.NFS3Session(), dialogue.NFS4Session())
	stream.CheckDamaged(t, byTurns(dialogue.RPCRecords(all)...), 25)
	datagrams.CheckDamaged(t, byTurns(all...), 25)
}

func seeds(frame func([]string) []string) (all [][4]string) {
	for _, session := range [][]string{dialogue.NFS2Session(), dialogue.NFS3Session(), dialogue.NFS4Session()} {
		for i := 0; i+4 <= len(session); i += 2 {
			all = append(all, [4]string(frame(session[i:i+4])))
		}
	}
	return all
}

func FuzzStream(f *testing.F)    { stream.Fuzz(f, seeds(dialogue.RPCRecords)...) }
func FuzzDatagrams(f *testing.F) { datagrams.Fuzz(f, seeds(slices.Clone)...) }
