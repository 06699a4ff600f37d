package dialogue

import (
	"strings"

	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

// An SMB2 makes the commands of one exchange, without their framing.
type SMB2 struct {
	ID, Tree int
	File     int // -1 for that of the command before
	Status   int
}

const smb2HeaderSize = 64

// NetBIOS frames a message of SMB 1, or a compound of SMB 2.
func NetBIOS(commands ...string) string {
	var compound strings.Builder
	for _, command := range commands[:len(commands)-1] {
		command += zeroes(-len(command) & 7)
		compound.WriteString(command[:20] + littleEndian(4, len(command)) + command[24:])
	}
	return traffic.Sized(4, compound.String()+commands[len(commands)-1])
}

func (m SMB2) command(kind, flags, bodySize int, body string) string {
	const isRelated = 4
	if m.File < 0 {
		flags |= isRelated
	}
	return "\xfeSMB\x40\x00\x01\x00" + littleEndian(4, m.Status) + littleEndian(2, kind) + "\x01\x00" + littleEndian(8, flags) +
		littleEndian(12, m.ID) + littleEndian(4, m.Tree) + littleEndian(24, 7) + littleEndian(2, bodySize) + body
}

// Request returns one of any kind. The body follows the size of the structure.
func (m SMB2) Request(kind, bodySize int, body string) string {
	return m.command(kind, 0, bodySize, body)
}

// Reply is like Request.
func (m SMB2) Reply(kind, bodySize int, body string) string {
	return m.command(kind, 1, bodySize, body)
}

// Bare returns a reply that has only its status.
func (m SMB2) Bare(kind int) string { return m.Reply(kind, 9, zeroes(7)) }

func (m SMB2) fileID() string { return littleEndian(8, m.File) + littleEndian(8, m.File) }

// pointTo returns the offset and the size of data that follows a body of a size.
func pointTo(bodySize int, data string) string {
	return littleEndian(2, smb2HeaderSize+bodySize) + littleEndian(2, len(data))
}

// Negotiate offers 2.1 and 3.0.
func (m SMB2) Negotiate() string {
	return m.Request(0, 36, littleEndian(10, 2)+"a client's GUID."+zeroes(8)+"\x10\x02\x00\x03")
}

// Negotiated chooses 3.0, with the largest read and write.
func (m SMB2) Negotiated(size int) string {
	return m.Reply(0, 65, "\x01\x00\x00\x03\x00\x00"+"a server's GUID."+zeroes(4)+strings.Repeat(littleEndian(4, size), 3)+zeroes(24))
}

// SetUp has a token of security.
func (m SMB2) SetUp(token string) string {
	return m.Request(1, 25, zeroes(10)+pointTo(24, token)+zeroes(8)+token)
}

// Connect asks for a tree.
func (m SMB2) Connect(path string) string {
	return m.Request(3, 9, zeroes(2)+pointTo(8, UTF16(path))+UTF16(path))
}

// Connected gives it, with 1 for files or 2 for pipes.
func (m SMB2) Connected(kind int) string { return m.Reply(3, 16, littleEndian(14, kind)) }

// Create opens a file or a pipe.
func (m SMB2) Create(name string) string {
	return m.Request(5, 57, zeroes(34)+littleEndian(8, 3)+pointTo(56, UTF16(name))+zeroes(8)+UTF16(name))
}

func fileTimes() string {
	const secondsFrom1601, ticksPerSecond = 11_644_473_600, 10_000_000
	return strings.Repeat(littleEndian(8, int(traffic.Start.Unix()+secondsFrom1601)*ticksPerSecond), 4)
}

// Created answers that.
func (m SMB2) Created(size int) string {
	return m.Reply(5, 89, zeroes(6)+fileTimes()+zeroes(8)+littleEndian(16, size)+m.fileID()+zeroes(8))
}

// Close ends the use of a file.
func (m SMB2) Close() string { return m.Request(6, 24, zeroes(6)+m.fileID()) }

// Closed answers that.
func (m SMB2) Closed() string { return m.Reply(6, 60, zeroes(58)) }

// Read asks for bytes.
func (m SMB2) Read(offset, size int) string {
	return m.Request(8, 49, zeroes(2)+littleEndian(4, size)+littleEndian(8, offset)+m.fileID()+zeroes(17))
}

// Data answers that.
func (m SMB2) Data(data string) string {
	return m.Reply(8, 17, littleEndian(2, smb2HeaderSize+16)+littleEndian(12, len(data))+data)
}

// Write brings bytes.
func (m SMB2) Write(offset int, data string) string {
	return m.Request(9, 49, pointTo(48, "")[:2]+littleEndian(4, len(data))+littleEndian(8, offset)+m.fileID()+zeroes(16)+data)
}

// Written answers that.
func (m SMB2) Written() string { return m.Reply(9, 17, zeroes(14)) }

const pipeTransceive = "\x00\x00\x17\xc0\x11\x00"

// Transceive writes to a pipe and reads from it.
func (m SMB2) Transceive(data string) string {
	input := littleEndian(4, smb2HeaderSize+56) + littleEndian(4, len(data))
	return m.Request(11, 57, pipeTransceive+m.fileID()+input+zeroes(16)+littleEndian(8, 1)+data)
}

// Transceived answers that.
func (m SMB2) Transceived(data string) string {
	offset := littleEndian(4, smb2HeaderSize+48)
	return m.Reply(11, 49, pipeTransceive+m.fileID()+offset+zeroes(4)+offset+littleEndian(12, len(data))+data)
}

// Rename gives a file a name, or deletes it if there is none.
func (m SMB2) Rename(name string) string {
	class, info := "\x0d", "\x01"
	if name != "" {
		class, info = "\x0a", zeroes(16)+littleEndian(4, len(UTF16(name)))+UTF16(name)
	}
	return m.Request(17, 33, "\x01"+class+littleEndian(4, len(info))+littleEndian(8, smb2HeaderSize+32)+m.fileID()+info)
}

// NTLMLogin returns an AUTHENTICATE_MESSAGE of Windows 10 from the host DESK, without responses.
func NTLMLogin(domain, user string) string {
	const payloadOffset, unicodeWithVersion = 72, 1<<25 | 1
	var fields, payload string
	for _, text := range []string{"", "", domain, user, "DESK", "the key!"} {
		size := littleEndian(2, len(UTF16(text)))
		fields += size + size + littleEndian(4, payloadOffset+len(payload))
		payload += UTF16(text)
	}
	return "NTLMSSP\x00" + littleEndian(4, 3) + fields + littleEndian(4, unicodeWithVersion) + "\x0a\x00\x61\x4a\x00\x00\x00\x0f" + payload
}

// SPNEGOTicket returns a first token with a ticket for cifs/files.example in EXAMPLE.ORG.
func SPNEGOTicket() string {
	const spnego, kerberos = "\x06\x06\x2b\x06\x01\x05\x05\x02", "\x06\x09\x2a\x86\x48\x86\xf7\x12\x01\x02\x02"
	wrap := func(tags string, parts ...string) string {
		content := strings.Join(parts, "")
		for i := len(tags) - 1; i >= 0; i-- {
			size := traffic.Sized(1, content)
			if len(content) >= 0x80 {
				size = "\x81" + size
			}
			content = tags[i:i+1] + size
		}
		return content
	}
	sealed := wrap("\xa0\x02", "\x12") + wrap("\xa2\x04", "sealed")
	service := wrap("\xa0\x02", "\x02") + wrap("\xa1\x30", wrap("\x1b", "cifs"), wrap("\x1b", "files.example"))
	ticket := wrap("\xa0\x02", "\x05") + wrap("\xa1\x1b", "EXAMPLE.ORG") + wrap("\xa2\x30", service) + wrap("\xa3\x30", sealed)
	request := wrap("\x6e\x30", wrap("\xa0\x02", "\x05"), wrap("\xa1\x02", "\x0e"), wrap("\xa2\x03", zeroes(5)),
		wrap("\xa3\x61\x30", ticket), wrap("\xa4\x30", sealed))
	return wrap("\x60", spnego, wrap("\xa0\x30", wrap("\xa0\x30", kerberos), wrap("\xa2\x04\x60", kerberos, "\x01\x00", request)))
}

func framed(commands ...string) (turns []string) {
	for _, command := range commands {
		turns = append(turns, NetBIOS(command))
	}
	return turns
}

// SMB2Session logs in, writes a file and renames it, reads another, and makes a call in a pipe.
func SMB2Session() []string {
	file := func(id int) SMB2 { return SMB2{ID: id, Tree: 1, File: id / 10} }
	pipe := func(id int) SMB2 { return SMB2{ID: id, Tree: 2, File: 3} }
	return framed(
		SMB2{}.Negotiate(), SMB2{}.Negotiated(1<<20),
		SMB2{ID: 1}.SetUp(NTLMLogin("OFFICE", "alice")), SMB2{ID: 1}.Bare(1),
		SMB2{ID: 2}.SetUp(SPNEGOTicket()), SMB2{ID: 2}.Bare(1),
		file(3).Connect(`\\files\public`), file(3).Connected(1),
		file(10).Create("draft.txt"), file(10).Created(0),
		file(11).Write(0, "the minutes "), file(11).Written(),
		file(12).Write(12, "of Monday"), file(12).Written(),
		file(13).Rename("minutes.txt"), file(13).Reply(17, 2, ""),
		file(14).Close(), file(14).Closed(),
		file(20).Create("agenda.txt"), file(20).Created(10),
		file(21).Read(0, 10), file(21).Data("the agenda"),
		file(22).Close(), file(22).Closed(),
		pipe(30).Connect(`\\files\IPC$`), pipe(30).Connected(2),
		pipe(31).Create("srvsvc"), pipe(31).Created(0),
		pipe(32).Write(0, DCERPC{ID: 1}.Bind(ServerService)), pipe(32).Written(),
		pipe(33).Read(0, 1024), pipe(33).Data(DCERPC{ID: 1}.BindAck(0)),
		pipe(34).Transceive(DCERPC{ID: 2}.Request(0, 21, "in a pipe")), pipe(34).Transceived(DCERPC{ID: 2}.Response("from a pipe")),
		pipe(35).Close(), pipe(35).Closed(),
	)
}
