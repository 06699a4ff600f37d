package main

import (
	"slices"
	"strings"

	"github.com/pinspot/pinspot/internal/testkit/dialogue"
)

func sharesSeeds() []target {
	return []target{{"smb", smbSeeds()}, {"dcerpc", dcerpcSeeds()}, {"nfs", nfsSeeds()}}
}

// counted stands for the counter in a number of 32 bits, in either byte order.
const counted = 0x23232323

func smbSeeds() []script {
	framed := func(commands ...string) piece { return text(dialogue.NetBIOS(commands...)) }
	one, each := dialogue.SMB2{}, dialogue.SMB2{ID: counted, File: counted}
	longName := strings.Repeat("a", 30_000)
	var old dialogue.SMB1
	return []script{
		talk(445, several(200, framed(each.Write(0, "data")))),
		talk(445, several(200, framed(each.Write(102_000, "data")))),
		talk(445, several(200, framed(one.Write(counted, "data")))),
		talk(445, framed(one.Write(0, strings.Repeat("a", 100_000))), text(""), several(200, framed(one.Write(5, counter)))),
		talk(445, several(600, framed(each.Create("a"))), several(600, framed(each.Created(0)))),
		talk(445, several(1100, framed(each.Read(0, 1))), several(1100, framed(dialogue.SMB2{ID: 1}.Data("a")))),
		talk(445, several(200, framed(one.Rename("")))).opensWith(framed(one.Create(longName)), framed(one.Created(0))),
		talk(445, several(200, framed(each.Write(0, dialogue.DCERPC{Flags: dialogue.FirstFragment}.Request(0, 1, "a"))))),
		talk(445, framed(one.Write(0, strings.Repeat(dialogue.DCERPC{}.PDU(16, "a"), 3000)))),
		talk(445, text(old.Request(slices.Repeat([]dialogue.SMB1Block{dialogue.SMB1Connect("a")}, 40)...))),
		talk(445, text(old.Request(dialogue.SMB1Negotiate(strings.Split(longName[:20_000], "")...))), text(old.Reply(dialogue.SMB1Negotiated(0)))),
		talk(445, framed(one.Close()), text(""), repeat(500, "\x00\x00\x00\x04\xfeSMB")),
		talk(445, framed(one.Close()), text(""), repeat(5000, "SMB")).delivered(withGaps, 100),
	}
}

func dcerpcSeeds() []script {
	one, each := dialogue.DCERPC{}, dialogue.DCERPC{ID: counted}
	offer := text(one.Bind(slices.Repeat([]string{dialogue.ServerService}, 255)...))
	fragment := dialogue.DCERPC{Flags: dialogue.MiddleFragment, Object: dialogue.ServerService, AuthLevel: 5}
	return []script{
		talk(135, several(200, text(each.Request(999, 1, "a"))), several(200, text(one.Response("a")))).opensWith(several(2, offer), text("")),
		talk(135, repeat(200, one.Bind()), repeat(200, one.PDU(13, "\x00\x00"))).opensWith(offer, text("")),
		talk(135, repeat(200, fragment.Request(0, 1, "a"))),
		talk(135, text(one.Bind()), repeat(9000, "\x05")),
		talk(135, text(fragment.Datagram(0, 0x2323, "a"))).overUDP(),
		talk(135, text(one.Datagram(0, 0, "a"))).overUDP(),
	}
}

func nfsSeeds() []script {
	framed := func(message string) piece { return text(dialogue.RPCRecord(message)) }
	compound := func(operations ...string) piece {
		return framed(dialogue.NFS4Call(1, slices.Repeat(operations, 500)...))
	}
	words, opaque := dialogue.XDRWords, dialogue.XDROpaque
	entry := words(1, 0, 0) + opaque("name") + words(0, 0, 0, 1) + opaque(counter)
	listing := join(wrap("size4", text(dialogue.NFSReply(1, 0, words(0, 0, 0))), several(2000, text(entry))), framed(words(0, 1)))
	return []script{
		talk(2049, several(200, framed(dialogue.NFS3Write(counted, counter, 0, 0, "data")))),
		talk(2049, several(200, framed(dialogue.NFS3Write(counted, "f", counted, 2, "data")))),
		talk(2049, several(500, framed(dialogue.NFS3Read(counted, "f", counted))), several(500, framed(dialogue.NFS3Data(counted, 1, "a")))),
		talk(2049, framed(dialogue.NFSCall(1, 3, 17, opaque("d"))), listing),
		talk(2049, compound(words(28, 0))),
		talk(2049, compound(words(16), words(10))),
		talk(2049, compound(dialogue.NFS4Read(0), dialogue.NFS4Write(0, "a"), dialogue.NFS4Close())),
		talk(2049, text(dialogue.RPCRecord(strings.Split(dialogue.NFS3Write(1, "f", 0, 2, strings.Repeat("a", 500)), "")...))),
		talk(2049, several(400, framed(dialogue.NFS3Read(counted, "f", 0))), repeat(500, words(1<<31|24, 1, 1, 0, 0, 0))).delivered(withGaps, 1000),
		talk(2049, text(dialogue.NFSCall(1, 3, 1, opaque("f")))).overUDP(),
	}
}
