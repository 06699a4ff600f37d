package smb_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/proto/prototest"
	"github.com/pinspot/pinspot/ids/internal/proto/smb"
	"github.com/pinspot/pinspot/internal/testkit/dialogue"
)

type (
	turns = []prototest.Turn
	smb2  = dialogue.SMB2
	call  = dialogue.DCERPC
)

const (
	pending   = 0x103
	endOfFile = 0xc0000011
)

var player = prototest.Stream(smb.Protocol)

func client(commands ...string) prototest.Turn {
	return prototest.Client(dialogue.NetBIOS(commands...))
}
func server(commands ...string) prototest.Turn {
	return prototest.Server(dialogue.NetBIOS(commands...))
}

func byTurns(messages ...string) (all turns) {
	for i, message := range messages {
		all = append(all, []func(string) prototest.Turn{prototest.Client, prototest.Server}[i%2](message))
	}
	return all
}

// opened puts the opening of a file named "a" before some turns.
func opened(size int, rest ...prototest.Turn) turns {
	return append(turns{client(smb2{}.Create("a")), server(smb2{}.Created(size))}, rest...)
}

func write(offset int, data string) prototest.Turn { return client(smb2{}.Write(offset, data)) }
func read(id, offset int) prototest.Turn           { return client(smb2{ID: id}.Read(offset, 9)) }
func answer(id int, data string) prototest.Turn    { return server(smb2{ID: id}.Data(data)) }

var closeFile = client(smb2{ID: 9}.Close())

// expectRecords checks that each text is in some record.
func expectRecords(t *testing.T, all turns, texts ...string) {
	t.Helper()
	lines := player.Check(t, all, "!app-layer-event").Lines
	records := strings.Join(slices.DeleteFunc(lines, func(line string) bool { return !strings.Contains(line, " record: ") }), "\n")
	for _, text := range texts {
		if !strings.Contains(records, text) {
			t.Errorf("%s is not in:\n%s", text, records)
		}
	}
}

func TestProbe(t *testing.T) {
	midstream := "the end of a file" + closeFile.Data
	prototest.Probes(t, proto.Table.ProbeStream, 445, map[string]string{
		closeFile.Data: "smb", "\x00\x00\x00\x20\xffSMB": "smb", "\x81\x00\x00\x44 EBEB": "smb", "\x00\x00\x00\x20\xfbSMB": "failed", midstream: "smb",
	})
	prototest.Probes(t, proto.Table.ProbeStream, 4445, map[string]string{closeFile.Data: "smb", midstream: "failed"})
}

func TestRecords2(t *testing.T) {
	expectRecords(t, byTurns(dialogue.SMB2Session()...),
		`{"id":1,"dialect":"3.00","command":"SMB2_COMMAND_NEGOTIATE_PROTOCOL","status":"STATUS_SUCCESS","status_code":"0x0","session_id":0,"tree_id":0,`+
			`"client_dialects":["2.10","3.00"],"client_guid":"6c632061-6569-746e-7327-47202e444955",`,
		`"max_read_size":1048576,"max_write_size":1048576}`,
		`"ntlmssp":{"domain":"OFFICE","user":"alice","host":"DESK","version":"10.0 build 19041 rev 15"}`,
		`"kerberos":{"realm":"EXAMPLE.ORG","snames":["cifs","files.example"]}`,
		`"tree_id":1,"share":"\\\\files\\public","share_type":"FILE"}`, `"named_pipe":"\\\\files\\IPC$","share_type":"PIPE"}`,
		`"filename":"agenda.txt","disposition":"FILE_OPEN_IF","access":"normal","created":1740830400,`, `"size":10,"fuid":"00000002-0000-0000-0002-000000000000"}`,
		`"filename":"draft.txt","share":"\\\\files\\public",`, `"rename":{"from":"draft.txt","to":"minutes.txt"}`,
		`"dcerpc":{"request":"REQUEST","response":"RESPONSE","opnum":21,"req":{"frag_cnt":1,"stub_data_size":9},"interfaces":[{"uuid":"`+
			dialogue.ServerService+`","version":"3.0"}],"res":{"frag_cnt":1,"stub_data_size":11},"call_id":2}`)
	expectRecords(t, opened(0, client(smb2{ID: 1}.Rename("")), server(smb2{ID: 1, Status: pending}.Bare(17)), server(smb2{ID: 1, Status: 0xc0000022}.Bare(17))),
		`"status":"STATUS_ACCESS_DENIED","status_code":"0xc0000022","session_id":7,"tree_id":0,"filename":"a","access":"delete on close"`)
	expectRecords(t, turns{client(smb2{}.Create("Zoë 😀\n"))}, `"filename":"Zoë 😀\\x0a"`)
}

func TestWritesInAnyOrder(t *testing.T) {
	player.Check(t, opened(0, write(4, "ef"), write(0, "ab"), write(2, "cd"), write(-1, "g"), closeFile),
		"1> file.name: a", "1> file.data: abcdefg", "1> whole a: abcdefg", "!app-layer-event")
}

func TestWhatIsWrittenOverIsSeenBothWays(t *testing.T) {
	player.Check(t, opened(0, write(0, "a harmless text"), write(2, "harmful!"), closeFile),
		"1> file.data: a harmless text", "1> app-layer-event: file_overlap", "1> file.data: a harmful! text")
}

func TestRepliesInAnyOrder(t *testing.T) {
	player.Check(t, opened(4, read(2, 0), read(3, 2), answer(3, "cd"), answer(2, "ab")), "1< file.data: abcd", "1< whole a: abcd")
	player.Check(t, opened(0, read(2, 0), read(3, 2), read(4, 4), answer(2, "ab"), server(smb2{ID: 4, Status: endOfFile}.Bare(8)),
		server(smb2{ID: 3, Status: pending}.Bare(8)), answer(3, "cd"), closeFile), "1< whole a: abcd")
}

func TestCompounds(t *testing.T) {
	same := func(id int) smb2 { return smb2{ID: id, File: -1} }
	long := strings.Repeat("0123456789", 20_000)
	player.CheckLong(t, turns{client(smb2{}.Create("a"), same(1).Write(0, long), same(2).Close(), smb2{ID: 3}.Create("b"), same(4).Write(0, "next"), same(5).Close())},
		"1> whole a: "+long, "4> whole b: next")
	player.Check(t, turns{client(smb2{}.Create("a"), same(1).Read(0, 9), same(2).Close()), server(smb2{File: 5}.Created(4), same(1).Data("abcd"), same(2).Closed())},
		"2< whole a: abcd")
}

func TestFilesThatAreNotWhole(t *testing.T) {
	player.Check(t, opened(0, write(0, "ab"), write(4, "ef"), closeFile), "1> file.data: abef", "1> incomplete")
	player.Check(t, opened(0, write(0, "never closed")), "1> file.data: never closed", "1> incomplete")
	player.Check(t, opened(9, read(2, 0), answer(2, "start"), closeFile), "1< file.data: start", "1< incomplete")
	player.Check(t, opened(0, prototest.Client(strings.TrimSuffix(write(0, "the start only").Data, " only"))), "1> file.data: the start", "!app-layer-event")
}

func TestGaps(t *testing.T) {
	send := prototest.Client
	short, long := write(0, "abcdefgh").Data, write(0, strings.Repeat("0123456789", 20_000)).Data
	next := write(8, "next").Data + closeFile.Data
	player.Check(t, opened(0, send(short[:len(short)-6]).ThenLoses(4), send("gh"+next)), "1> file.data: abghnext", "!app-layer-event")
	player.Check(t, opened(0, send(short[:9]).ThenLoses(4), send(short[13:]+next)), "1> file.data: next", "!app-layer-event")
	player.Check(t, opened(0, send(short[:2]).ThenLoses(4), send(short[6:]+next)), "1> file.data: next", "!app-layer-event")
	player.CheckLong(t, opened(0, send(long[:150_000]).ThenLoses(9), send(long[150_009:]), closeFile), "1> incomplete")
	player.Check(t, turns{send(short[30:] + short + closeFile.Data)}, "0> whole <unknown>: abcdefgh", "!app-layer-event")
}

func TestPipes(t *testing.T) {
	connected := turns{client(smb2{}.Connect("ipc")), server(smb2{}.Connected(2))}
	request, response := call{ID: 1}.Request(0, 5, "asked"), call{ID: 1}.Response("answered")
	player.Check(t, append(connected, write(0, "no call"), closeFile), "!file", "!dcerpc")
	player.Check(t, turns{write(0, request)}, "0> dcerpc.stub_data: asked", "!file.")

	all := slices.Clone(connected)
	for i := range len(request) {
		all = append(all, write(0, request[i:i+1]))
	}
	player.Check(t, append(all, read(2, 0), server(smb2{ID: 2, Status: 0x80000005}.Data(response[:27])), read(3, 0), answer(3, response[27:])),
		"1> dcerpc.stub_data: asked", "1< dcerpc.stub_data: answered")
	player.Check(t, append(connected, write(0, request[:26]).ThenLoses(99), write(0, request)), "1> dcerpc.stub_data: as", "2> dcerpc.stub_data: asked")
}

func TestEachPipeHasItsOwnContexts(t *testing.T) {
	one, other := smb2{File: 1}, smb2{File: 2}
	player.Check(t, turns{client(one.Write(0, call{}.Bind(dialogue.ServerService))), client(other.Write(0, call{}.Request(0, 1, "a")))}, "!dcerpc.iface")
}

func TestEvents(t *testing.T) {
	login := dialogue.NTLMLogin("D", "u")
	var early turns
	for i := range 65 {
		early = append(early, write(1+i, "a"))
	}
	for event, all := range map[string]turns{
		"0> app-layer-event: malformed_data":                     {client(smb2{}.Create("name")[:125])},
		"1> app-layer-event: malformed_data":                     {closeFile, prototest.Client("no message at all")},
		"0< app-layer-event: malformed_data":                     {client(smb2{}.Create("a")), server(smb2{}.Bare(5))},
		"0> app-layer-event: malformed_ntlmssp_request":          {client(smb2{}.SetUp(login[:75]))},
		"0> app-layer-event: unusual_ntlmssp_order":              {client(smb2{}.SetUp(login[:40] + "\x48" + login[41:]))},
		"0> app-layer-event: response_to_server":                 {client(smb2{}.Closed())},
		"0< app-layer-event: request_to_client":                  {server(smb2{}.Close())},
		"0> app-layer-event: negotiate_max_write_size_too_large": {client(smb2{}.Negotiate()), server(smb2{}.Negotiated(1 << 25))},
		"0< app-layer-event: negotiate_max_read_size_too_large":  {client(smb2{}.Negotiate()), server(smb2{}.Negotiated(1 << 25))},
		"0> app-layer-event: read_request_too_large":             {client(smb2{}.Read(0, 1<<25))},
		"0> app-layer-event: write_request_too_large":            {client(strings.TrimSuffix(smb2{}.Write(0, "ab"), "b"))},
		"1> app-layer-event: write_request_too_large":            {client(smb2{}.Negotiate()), server(smb2{}.Negotiated(1)), write(0, "ab")},
		"0< app-layer-event: read_response_too_large":            {read(1, 0), server(strings.TrimSuffix(smb2{ID: 1}.Data("ab"), "b"))},
		"0> app-layer-event: write_queue_cnt_exceeded":           early,
	} {
		player.Check(t, all, event)
	}
	player.Check(t, early[:64], "!app-layer-event")
}

func TestBoundsAreCounted(t *testing.T) {
	var files, requests turns
	for i := range 1024 {
		files = append(files, client(smb2{File: i}.Write(0, "a")))
		requests = append(requests, client(smb2{ID: i}.Request(13, 4, "")))
	}
	player.Check(t, files[:65], "0> file.data: a", "64> file.data: a", "hit transactions")
	if result := player.Play(t, requests); !result.Has("1023> app-layer-event: too_many_transactions") || !result.Has("hit transactions") {
		t.Error("too many requests pass")
	}
}

func TestDamagedSessions(t *testing.T) {
	player.CheckDamaged(t, byTurns(dialogue.SMB1Session()...), 25)
	player.CheckDamaged(t, byTurns(dialogue.SMB2Session()...), 25)
}

func FuzzParser(f *testing.F) {
	for _, session := range [][]string{dialogue.SMB1Session(), dialogue.SMB2Session()} {
		for i := 0; i+4 <= len(session); i += 2 {
			f.Add(session[i], session[i+1], session[i+2], session[i+3], uint8(200), uint8(0))
		}
	}
	player.Fuzz(f)
}
