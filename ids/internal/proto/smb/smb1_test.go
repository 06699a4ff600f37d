package smb_test

import (
	"strings"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/dialogue"
)

var (
	smb1  dialogue.SMB1
	plain = dialogue.SMB1Plain
)

func TestRecords1(t *testing.T) {
	expectRecords(t, byTurns(dialogue.SMB1Session()...),
		`"dialect":"NT LM 0.12","command":"SMB1_COMMAND_NEGOTIATE_PROTOCOL"`, `"client_dialects":["LANMAN2.1","NT LM 0.12"]`,
		`"user":"bob"`, `"request":{"native_os":"Unix","native_lm":"Samba"},"response":{"native_os":"Windows 5.1","native_lm":"LAN Manager"}`,
		`"share":"\\files\\old","service":{"request":"?????","response":"A:"}`, `"named_pipe":"\\old\\IPC$"`,
		`"filename":"\\list.txt","share":"\\files\\old","fuid":"0002"`, `"response":"RESPONSE","opnum":14`)
	expectRecords(t, byTurns(smb1.Request(dialogue.SMB1Negotiate("SMB 2.???")), dialogue.NetBIOS(smb2{}.Negotiated(1))),
		`"dialect":"3.00","command":"SMB1_COMMAND_NEGOTIATE_PROTOCOL","status":"STATUS_SUCCESS"`)

	reply := dialogue.SMB1{Status: 0x00020001}.Reply(plain(0x07, "", ""))
	withDOSError := reply[:15] + "\x00" + reply[16:]
	expectRecords(t, byTurns(smb1.Request(plain(0x07, "\x00\x00", "\x04old\x00\x04new\x00")), withDOSError),
		`"status":"DOS_BAD_FILE","status_code":"0x0002"`, `"rename":{"from":"old","to":"new"}`)

	byPath := dialogue.SMB1Trans(0x32, "\x06\x00", "\xf2\x03\x00\x00\x00\x00old\x00", strings.Repeat("\x00", 8)+"\x03\x00\x00\x00new")
	byID := dialogue.SMB1Trans(0x32, "\x08\x00", "\x01\x00\xf5\x03", "\x01")
	expectRecords(t, byTurns(smb1.Request(byPath)+smb1.Request(byID)),
		`"rename":{"from":"old","to":"new"}`, `"filename":"\u003cunknown\u003e","access":"delete on close","subcmd":"SET_FILE_INFO"`)
}

func TestChains(t *testing.T) {
	create, write := dialogue.SMB1Create("a"), dialogue.SMB1Write
	player.Check(t, byTurns(smb1.Request(create, write(0, 2, "cd"), write(0, 0, "ab"), dialogue.SMB1Close(0))), "1> whole a: abcd", "!app-layer-event")
	player.Check(t, byTurns(smb1.Request(create, dialogue.SMB1Read(0, 0)), smb1.Reply(dialogue.SMB1Created(7, 2), dialogue.SMB1Data("ab"))), "1< whole a: ab")

	loop := smb1.Request(write(1, 0, "once"))
	player.Check(t, byTurns(loop[:37]+"\x2f\x00\x20\x00"+loop[41:]), "0> file.data: once", "!app-layer-event")
}

func TestOldestCommands(t *testing.T) {
	open, isOpen := smb1.Request(plain(0x02, "\x00\x00\x00\x00", "\x04a\x00")), smb1.Reply(plain(0x02, "\x01\x00"+strings.Repeat("\x00", 12), ""))
	write := smb1.Request(plain(0x0b, "\x01\x00\x02\x00\x00\x00\x00\x00\x00\x00", "\x01\x02\x00ab"))
	writeAndClose := smb1.Request(plain(0x2c, "\x01\x00\x02\x00\x02\x00\x00\x00\x00\x00\x00\x00", "\x00cd"))
	player.Check(t, byTurns(open, isOpen, write+writeAndClose), "2> whole a: abcd", "!app-layer-event")

	read, data := plain(0x0a, "\x01\x00\x02\x00\x00\x00\x00\x00\x00\x00", ""), plain(0x0a, "\x02"+strings.Repeat("\x00", 9), "\x01\x02\x00ab")
	player.Check(t, byTurns(open, isOpen, smb1.Request(read), smb1.Reply(data)), "2< file.name: a", "2< file.data: ab", "!app-layer-event")
}

func TestCallInTwoMessages(t *testing.T) {
	request := call{}.Request(0, 1, "in two parts")
	rest := dialogue.SMB1Block{Command: 0x26, Bytes: "parts", Words: func(at int) string {
		return strings.Repeat("\x00", 10) + string([]byte{5, 0, byte(at), 0, 0, 0})
	}}
	player.Check(t, byTurns(smb1.Request(dialogue.SMB1Transact(1, strings.TrimSuffix(request, "parts"))), smb1.Reply(plain(0x25, "", "")), smb1.Request(rest)),
		"0> dcerpc.stub_data: in two parts")
}

func TestEvents1(t *testing.T) {
	offer := smb1.Request(dialogue.SMB1Negotiate("NT LM 0.12"))
	player.Check(t, byTurns(offer+offer), "0> app-layer-event: duplicate_negotiate")
	player.Check(t, byTurns(smb1.Request(dialogue.SMB1Negotiate(""))), "0> app-layer-event: negotiate_malformed_dialects")
	player.Check(t, byTurns(offer, smb1.Reply(dialogue.SMB1Negotiated(1))), "0> app-layer-event: negotiate_malformed_dialects")
	player.Check(t, byTurns(smb1.Request(plain(0x2f, "", ""))), "0> app-layer-event: malformed_data")

	oplockBreak := dialogue.SMB1{ID: 0xffff}.Request(plain(0x24, "\xff"+strings.Repeat("\x00", 15), ""))
	player.Check(t, byTurns(offer, oplockBreak), "!app-layer-event")
}
