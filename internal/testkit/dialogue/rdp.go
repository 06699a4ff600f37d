package dialogue

import (
	"encoding/binary"
	"strings"
)

// RDPPacket returns one of RFC 1006.
func RDPPacket(unit string) string {
	return string(binary.BigEndian.AppendUint16([]byte{3, 0}, uint16(4+len(unit)))) + unit
}

// RDPRequest returns the first packet of a client.
func RDPRequest(options string) string {
	return RDPPacket(string([]byte{byte(6 + len(options)), 0xe0, 0, 0, 0, 0, 0}) + options)
}

// RDPConfirm returns the answer to that, with the way to encrypt: 0 for its own, 1 for TLS.
func RDPConfirm(protocol byte) string {
	return RDPPacket("\x0e\xd0\x00\x00\x12\x34\x00\x02\x00\x08\x00" + string([]byte{protocol, 0, 0, 0}))
}

// RDPBlock returns one of a client's settings: 1 for the core, 3 for its channels.
func RDPBlock(kind byte, body string) string {
	return string(binary.LittleEndian.AppendUint16([]byte{kind, 0xc0}, uint16(4+len(body)))) + body
}

// RDPConnect returns the packet with such blocks. Of the layers around them it has only the tag and the key.
func RDPConnect(blocks ...string) string {
	data := strings.Join(blocks, "")
	return RDPPacket("\x02\xf0\x80\x7f\x65Duca" + string(binary.BigEndian.AppendUint16(nil, 0x8000|uint16(len(data)))) + data)
}

func rdpText(text string, size int) string {
	field := make([]byte, size)
	for i := range len(text) {
		field[2*i] = text[i]
	}
	return string(field)
}

// RDPCore is that of the computer DESK, with Windows 7, a German keyboard and a screen of 1024 by 768.
var RDPCore = "\x04\x00\x08\x00\x00\x04\x00\x03\x01\xca\x03\xaa\x07\x04\x00\x00\xb1\x1d\x00\x00" + rdpText("DESK", 32) +
	"\x04\x00\x00\x00\x00\x00\x00\x00\x0c\x00\x00\x00" + rdpText("", 64) +
	"\x01\xca\x01\x00\x00\x00\x00\x00\x18\x00\x07\x00\x03\x00" + rdpText("a-1", 64)

// RDPPlain is an opening with the protocol's own encryption.
func RDPPlain() Dialogue {
	return Dialogue{Name: "rdp/plain", Protocol: "rdp", Port: 3389, Opening: 4, Turns: []string{
		RDPRequest("Cookie: mstshash=alice\r\n\x01\x00\x08\x00\x00\x00\x00\x00"), RDPConfirm(0),
		RDPConnect(RDPBlock(1, RDPCore), RDPBlock(3, "\x02\x00\x00\x00rdpdr\x00\x00\x00\x00\x00\x80\x80cliprdr\x00\x00\x00\xa0\xc0")),
		RDPPacket("\x02\xf0\x80\x7f\x66\x00"), RDPPacket("\x02\xf0\x80ciphertext, supposedly"),
	}}
}

// RDPSecure is an opening that goes on in TLS.
func RDPSecure() Dialogue {
	opening := []string{RDPRequest("\x01\x00\x08\x00\x01\x00\x00\x00"), RDPConfirm(1)}
	return Dialogue{Name: "rdp/tls", Protocol: "rdp", Port: 3389, Opening: 6, Turns: append(opening, TLSMutual().Turns...)}
}

func rdpDialogues() []Dialogue { return []Dialogue{RDPPlain(), RDPSecure()} }
