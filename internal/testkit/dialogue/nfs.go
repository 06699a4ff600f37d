package dialogue

import (
	"encoding/binary"
	"strings"

	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

// XDRWords spells numbers of 32 bits.
func XDRWords(words ...int) string {
	var data []byte
	for _, word := range words {
		data = binary.BigEndian.AppendUint32(data, uint32(word))
	}
	return string(data)
}

// XDROpaque spells bytes with their size and their padding.
func XDROpaque(data string) string { return traffic.Sized(4, data) + zeroes(-len(data)&3) }

// NFSCall returns one from user 1000 in group 100 on "desk".
func NFSCall(xid, version, procedure int, arguments ...string) string {
	credentials := XDRWords(0) + XDROpaque("desk") + XDRWords(1000, 100, 0)
	return XDRWords(xid, 0, 2, 100003, version, procedure, 1) + XDROpaque(credentials) + zeroes(8) + strings.Join(arguments, "")
}

// NFSReply returns one that was accepted.
func NFSReply(xid, status int, results ...string) string {
	return XDRWords(xid, 1, 0, 0, 0, 0, status) + strings.Join(results, "")
}

// RPCRecord frames a message for TCP, in some fragments.
func RPCRecord(fragments ...string) (record string) {
	const isLast = 1 << 31
	for _, fragment := range fragments[:len(fragments)-1] {
		record += traffic.Sized(4, fragment)
	}
	last := fragments[len(fragments)-1]
	return record + XDRWords(isLast|len(last)) + last
}

// RPCRecords frames each message.
func RPCRecords(messages []string) (records []string) {
	for _, message := range messages {
		records = append(records, RPCRecord(message))
	}
	return records
}

// NFS2Session looks up a file and reads it, and writes another.
func NFS2Session() []string {
	handle := func(letter string) string { return strings.Repeat(letter, 32) }
	attributes := zeroes(20) + XDRWords(9) + zeroes(44)
	return []string{
		NFSCall(1, 2, 4, handle("d"), XDROpaque("old.txt")), NFSReply(1, 0, handle("o"), attributes),
		NFSCall(2, 2, 6, handle("o"), XDRWords(0, 8192, 0)), NFSReply(2, 0, attributes, XDROpaque("version 2")),
		NFSCall(3, 2, 9, handle("d"), XDROpaque("new.txt"), zeroes(32)), NFSReply(3, 0, handle("n"), attributes),
		NFSCall(4, 2, 8, handle("n"), XDRWords(0, 0, 0), XDROpaque("written 2")), NFSReply(4, 0, attributes),
	}
}

// NFS3Write brings bytes, with 2 to have them stored at once.
func NFS3Write(xid int, handle string, offset, stability int, data string) string {
	return NFSCall(xid, 3, 7, XDROpaque(handle), XDRWords(0, offset, len(data), stability), XDROpaque(data))
}

// NFS3Commit has them stored.
func NFS3Commit(xid int, handle string) string {
	return NFSCall(xid, 3, 21, XDROpaque(handle), zeroes(12))
}

// NFS3Read asks for bytes.
func NFS3Read(xid int, handle string, offset int) string {
	return NFSCall(xid, 3, 6, XDROpaque(handle), XDRWords(0, offset, 1<<20))
}

// NFS3Data answers that, with 1 for the end of the file.
func NFS3Data(xid, isLast int, data string) string {
	return NFSReply(xid, 0, XDRWords(1), zeroes(84), XDRWords(len(data), isLast), XDROpaque(data))
}

// NFS3Session lists a directory and reads a file in it, and writes another and renames it.
func NFS3Session() []string {
	root := XDROpaque("root")
	entry := XDRWords(1, 0, 7) + XDROpaque("notes.txt") + XDRWords(0, 1, 0, 1) + XDROpaque("note")
	return []string{
		NFSCall(1, 3, 1, root), NFSReply(1, 0, zeroes(84)),
		NFSCall(2, 3, 17, root, zeroes(16), XDRWords(4096, 4096)), NFSReply(2, 0, zeroes(12), entry, XDRWords(0, 1)),
		NFS3Read(3, "note", 0), NFS3Data(3, 1, "some notes"),
		NFSCall(4, 3, 8, root, XDROpaque("report.tmp"), zeroes(28)), NFSReply(4, 0, XDRWords(1), XDROpaque("temp"), zeroes(12)),
		NFS3Write(5, "temp", 0, 0, "the yearly "), NFSReply(5, 0, zeroes(24)),
		NFS3Write(6, "temp", 11, 0, "report"), NFSReply(6, 0, zeroes(24)),
		NFS3Commit(7, "temp"), NFSReply(7, 0, zeroes(16)),
		NFSCall(8, 3, 14, root, XDROpaque("report.tmp"), root, XDROpaque("report.txt")), NFSReply(8, 0, zeroes(16)),
	}
}

// NFS4Call returns a compound of version 4.1, whose first operation is SEQUENCE.
func NFS4Call(xid int, operations ...string) string {
	return NFSCall(xid, 4, 1, XDRWords(0, 1, 1+len(operations), 53), zeroes(32), strings.Join(operations, ""))
}

// NFS4Reply answers that.
func NFS4Reply(xid int, results ...string) string {
	return NFSReply(xid, 0, XDRWords(0, 1+len(results), 53, 0), zeroes(36), strings.Join(results, ""))
}

// NFS4Put makes a handle the current one.
func NFS4Put(handle string) string { return XDRWords(22) + XDROpaque(handle) }

// NFS4Open opens a file in the current directory.
func NFS4Open(name string) string {
	return XDRWords(18, 0, 3, 0, 0, 1) + XDROpaque("owner") + XDRWords(0, 0) + XDROpaque(name)
}

// NFS4Write brings bytes that need not be stored at once.
func NFS4Write(offset int, data string) string {
	return XDRWords(38) + zeroes(16) + XDRWords(0, offset, 0) + XDROpaque(data)
}

// NFS4Read asks for bytes.
func NFS4Read(offset int) string { return XDRWords(25) + zeroes(16) + XDRWords(0, offset, 1<<20) }

// NFS4Close ends the use of the current file.
func NFS4Close() string { return XDRWords(4) + zeroes(20) }

// NFS4Session opens a file, writes it, closes it, reads it and removes it.
func NFS4Session() []string {
	put, attributes := XDRWords(22, 0), XDRWords(9, 1, 0x10)
	return []string{
		NFS4Call(1, NFS4Put("root"), NFS4Open("four.txt"), XDRWords(10), attributes),
		NFS4Reply(1, put, XDRWords(18, 0)+zeroes(40)+XDRWords(1, 0, 0), XDRWords(10, 0)+XDROpaque("four"), XDRWords(9, 0, 1, 0x10, 8, 0, 0)),
		NFS4Call(2, NFS4Put("four"), NFS4Write(0, "in a compound")), NFS4Reply(2, put, XDRWords(38, 0, 13, 0, 0, 0)),
		NFS4Call(3, NFS4Put("four"), NFS4Close()), NFS4Reply(3, put, XDRWords(4, 0)+zeroes(16)),
		NFS4Call(4, NFS4Put("four"), NFS4Read(0)), NFS4Reply(4, put, XDRWords(25, 0, 1)+XDROpaque("in a compound")),
		NFS4Call(5, NFS4Put("root"), XDRWords(28)+XDROpaque("four.txt")), NFS4Reply(5, put, XDRWords(28, 0)+zeroes(20)),
	}
}
