package dialogue

import (
	"encoding/binary"
	"strings"
)

// An IKEPart is a payload, a proposal or a transform.
type IKEPart struct {
	Kind byte
	Body string
}

// IKEChain joins parts, each with the type of the next in its header.
func IKEChain(parts ...IKEPart) string {
	var chain []byte
	for i, part := range parts {
		var next byte
		if i+1 < len(parts) {
			next = parts[i+1].Kind
		}
		chain = append(binary.BigEndian.AppendUint16(append(chain, next, 0), uint16(4+len(part.Body))), part.Body...)
	}
	return string(chain)
}

// An IKEHeader is that of a message from the initiator with the SPI "initiate".
type IKEHeader struct {
	Version, Exchange, Flags byte
	IsFirst                  bool // or else the responder's SPI is "response"
}

// The headers of the first exchange of each version.
var (
	IKE1First = IKEHeader{0x10, 2, 0, true}
	IKE1Later = IKEHeader{0x10, 2, 0, false}
	IKE2First = IKEHeader{0x20, 34, 0x08, true}
	IKE2Reply = IKEHeader{0x20, 34, 0x20, false}
)

// Message returns one with at least one payload.
func (h IKEHeader) Message(payloads ...IKEPart) string {
	start := []byte("initiateresponse")
	if h.IsFirst {
		clear(start[8:])
	}
	chain := IKEChain(payloads...)
	start = append(start, payloads[0].Kind, h.Version, h.Exchange, h.Flags, 0, 0, 0, 0)
	return string(binary.BigEndian.AppendUint32(start, uint32(28+len(chain)))) + chain
}

func ikeProposal(protocol byte, transforms []IKEPart) IKEPart {
	return IKEPart{2, string([]byte{1, protocol, 0, byte(len(transforms))}) + IKEChain(transforms...)}
}

// IKE1Association proposes each of some ciphers, with keys of 128 bits, SHA-1, a shared secret, group 14 and a day's life.
func IKE1Association(ciphers ...byte) IKEPart {
	const others = "\x80\x0e\x00\x80\x80\x02\x00\x02\x80\x03\x00\x01\x80\x04\x00\x0e\x80\x0b\x00\x01\x00\x0c\x00\x04\x00\x01\x51\x80"
	var transforms []IKEPart
	for _, cipher := range ciphers {
		transforms = append(transforms, IKEPart{3, string([]byte{1, 1, 0, 0, 0x80, 1, 0, cipher}) + others})
	}
	return IKEPart{1, "\x00\x00\x00\x01\x00\x00\x00\x01" + IKEChain(ikeProposal(1, transforms))}
}

// IKE2Association proposes, for a protocol, the types of transform and their algorithms that are given by turns.
func IKE2Association(protocol byte, pairs ...byte) IKEPart {
	var transforms []IKEPart
	for i := 0; i < len(pairs); i += 2 {
		transforms = append(transforms, IKEPart{3, string([]byte{pairs[i], 0, 0, pairs[i+1]})})
	}
	return IKEPart{33, IKEChain(ikeProposal(protocol, transforms))}
}

// IKE1 is the main mode of version 1.
func IKE1() Dialogue {
	hidden := IKEHeader{0x10, 2, 1, false}.Message(IKEPart{5, "ciphertext, supposedly"})
	return Dialogue{Name: "ike/v1", Protocol: "ike", UDP: true, Port: 500, Turns: []string{
		IKE1First.Message(IKE1Association(7, 5), IKEPart{13, "\xaf\xca\xd7\x13"}, IKEPart{13, "\x4a\x13"}),
		IKE1Later.Message(IKE1Association(7), IKEPart{13, "\x12\xf5"}),
		IKE1Later.Message(IKEPart{4, "client key"}, IKEPart{10, "ours"}),
		IKE1Later.Message(IKEPart{4, "the server key"}, IKEPart{10, "theirs"}),
		hidden, hidden,
	}}
}

// IKE2 is the first two exchanges of version 2, with sound algorithms.
func IKE2() Dialogue {
	payloads := []IKEPart{
		IKE2Association(1, 1, 12, 2, 5, 3, 12, 4, 19),
		{34, "\x00\x13\x00\x00" + strings.Repeat("k", 64)}, {40, "sixteen of noise"}, {41, "\x00\x00\x40\x04a hash"},
	}
	hidden := IKEPart{46, "ciphertext, supposedly"}
	return Dialogue{Name: "ike/v2", Protocol: "ike", UDP: true, Port: 500, Turns: []string{
		IKE2First.Message(payloads...), IKE2Reply.Message(payloads...),
		IKEHeader{0x20, 35, 0x08, false}.Message(hidden), IKEHeader{0x20, 35, 0x20, false}.Message(hidden),
	}}
}

func ikeDialogues() []Dialogue { return []Dialogue{IKE1(), IKE2()} }
