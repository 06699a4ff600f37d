package dialogue

import (
	"strings"

	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

// An SMB1 makes the messages of one exchange, with their framing. Its strings are not in Unicode.
type SMB1 struct {
	ID, Tree int
	Status   int
}

// An SMB1Block is a command.
type SMB1Block struct {
	Command byte
	IsAndX  bool
	Words   func(bytesOffset int) string // after those that lead to the next block
	Bytes   string
}

// SMB1Plain returns a block whose words do not depend on its place.
func SMB1Plain(command byte, words, bytes string) SMB1Block {
	return SMB1Block{Command: command, Words: func(int) string { return words }, Bytes: bytes}
}

func (b SMB1Block) andX() SMB1Block {
	b.IsAndX = true
	return b
}

func (m SMB1) message(flags byte, blocks []SMB1Block) string {
	const hasNTStatus, user = 0x4001, 100
	text := "\xffSMB" + string([]byte{blocks[0].Command}) + littleEndian(4, m.Status) + string([]byte{flags}) + littleEndian(14, hasNTStatus) +
		littleEndian(4, m.Tree) + littleEndian(2, user) + littleEndian(2, m.ID)
	for i, b := range blocks {
		var link string
		if b.IsAndX {
			link = "\xff\x00\x00\x00"
		}
		bytesOffset := len(text) + 1 + len(link) + len(b.Words(0)) + 2
		if i+1 < len(blocks) {
			link = littleEndian(2, int(blocks[i+1].Command)) + littleEndian(2, bytesOffset+len(b.Bytes))
		}
		words := link + b.Words(bytesOffset)
		text += littleEndian(1, len(words)/2) + words + littleEndian(2, len(b.Bytes)) + b.Bytes
	}
	return NetBIOS(text)
}

// Request returns a chain.
func (m SMB1) Request(blocks ...SMB1Block) string { return m.message(0, blocks) }

// Reply is like Request.
func (m SMB1) Reply(blocks ...SMB1Block) string { return m.message(0x80, blocks) }

// SMB1Negotiate offers dialects.
func SMB1Negotiate(dialects ...string) SMB1Block {
	var offer strings.Builder
	for _, dialect := range dialects {
		offer.WriteString("\x02" + dialect + "\x00")
	}
	return SMB1Plain(0x72, "", offer.String())
}

// SMB1Negotiated chooses one.
func SMB1Negotiated(index int) SMB1Block {
	const extendedSecurity = 1 << 31
	return SMB1Plain(0x72, littleEndian(19, index)+littleEndian(15, extendedSecurity), "a server's GUID.")
}

// SMB1Connect asks for a tree.
func SMB1Connect(path string) SMB1Block {
	return SMB1Plain(0x75, "\x00\x00\x01\x00", "\x00"+path+"\x00?????\x00").andX()
}

// SMB1Connected gives it, with "A:" for files or "IPC" for pipes.
func SMB1Connected(service string) SMB1Block {
	return SMB1Plain(0x75, zeroes(2), service+"\x00\x00").andX()
}

// SMB1Create opens a file or a pipe.
func SMB1Create(name string) SMB1Block {
	return SMB1Plain(0xa2, "\x00"+littleEndian(30, len(name)+1)+littleEndian(13, 3), name+"\x00").andX()
}

// SMB1Created answers that.
func SMB1Created(file, size int) SMB1Block {
	return SMB1Plain(0xa2, "\x00"+littleEndian(6, file)+fileTimes()+zeroes(4)+littleEndian(8, size)+littleEndian(13, size), "").andX()
}

// SMB1Write brings bytes, after some padding.
func SMB1Write(file, offset int, data string) SMB1Block {
	const padding = "pad"
	return SMB1Block{0x2f, true, func(at int) string {
		return littleEndian(2, file) + littleEndian(12, offset) + littleEndian(2, len(data)>>16) + littleEndian(2, len(data)) + littleEndian(6, at+len(padding))
	}, padding + data}
}

// SMB1Read asks for bytes.
func SMB1Read(file, offset int) SMB1Block {
	return SMB1Plain(0x2e, littleEndian(2, file)+littleEndian(4, offset)+littleEndian(14, 1024), "").andX()
}

// SMB1Data answers that.
func SMB1Data(data string) SMB1Block {
	return SMB1Block{0x2e, true, func(at int) string { return zeroes(6) + littleEndian(2, len(data)) + littleEndian(12, at) }, data}
}

// SMB1Close ends the use of a file.
func SMB1Close(file int) SMB1Block { return SMB1Plain(0x04, littleEndian(6, file), "") }

// SMB1Trans returns a request of 0x25 or 0x32, which wrap others.
func SMB1Trans(command byte, setup, parameters, data string) SMB1Block {
	name := "\\PIPE\\\x00"
	if command != 0x25 {
		name = zeroes(3)
	}
	return SMB1Block{command, false, func(at int) string {
		at += len(name)
		sizes := [2]string{littleEndian(2, len(parameters)), littleEndian(2, len(data))}
		return sizes[0] + sizes[1] + zeroes(14) + sizes[0] + littleEndian(2, at) + sizes[1] + littleEndian(2, at+len(parameters)) +
			littleEndian(2, len(setup)/2) + setup
	}, name + parameters + data}
}

// SMB1Transact writes to a pipe and reads from it.
func SMB1Transact(file int, data string) SMB1Block {
	return SMB1Trans(0x25, "\x26\x00"+littleEndian(2, file), "", data)
}

// SMB1Transacted answers that.
func SMB1Transacted(data string) SMB1Block {
	return SMB1Block{0x25, false, func(at int) string {
		return zeroes(2) + littleEndian(10, len(data)) + littleEndian(2, len(data)) + littleEndian(6, at+1)
	}, "\x00" + data}
}

// SMB1Session logs in over NetBIOS, writes a file, reads another, and makes a call in a pipe.
func SMB1Session() []string {
	const name = "\x20EGEJEMEFFDCACACACACACACACACACACA\x00"
	token := NTLMLogin("WORKSHOP", "bob")
	turns := []string{"\x81" + traffic.Sized(3, name+name), "\x82\x00\x00\x00"}
	exchange := func(tree int, request, reply SMB1Block) {
		m := SMB1{ID: len(turns), Tree: tree}
		turns = append(turns, m.Request(request), m.Reply(reply))
	}
	closed := SMB1Plain(0x04, "", "")
	exchange(0, SMB1Negotiate("LANMAN2.1", "NT LM 0.12"), SMB1Negotiated(1))
	exchange(0, SMB1Plain(0x73, zeroes(10)+littleEndian(10, len(token)), token+"Unix\x00Samba\x00").andX(),
		SMB1Plain(0x73, zeroes(4), "Windows 5.1\x00LAN Manager\x00").andX())
	exchange(1, SMB1Connect(`\\files\old`), SMB1Connected("A:"))
	exchange(1, SMB1Create(`\plan.txt`), SMB1Created(1, 0))
	exchange(1, SMB1Write(1, 0, "an old plan"), SMB1Plain(0x2f, littleEndian(8, 11), "").andX())
	exchange(1, SMB1Close(1), closed)
	exchange(1, SMB1Create(`\list.txt`), SMB1Created(2, 11))
	exchange(1, SMB1Read(2, 0), SMB1Data("an old list"))
	exchange(1, SMB1Close(2), closed)
	exchange(2, SMB1Connect(`\\old\IPC$`), SMB1Connected("IPC"))
	exchange(2, SMB1Create(`\svcctl`), SMB1Created(3, 0))
	exchange(2, SMB1Transact(3, DCERPC{ID: 1}.Bind(ServiceControl)), SMB1Transacted(DCERPC{ID: 1}.BindAck(0)))
	exchange(2, SMB1Transact(3, DCERPC{ID: 2}.Request(0, 14, "in an old pipe")), SMB1Transacted(DCERPC{ID: 2}.Response("services")))
	exchange(2, SMB1Close(3), closed)
	return turns
}
