package handshake

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
)

// AppendJA3 appends the text whose MD5 is the JA3 of a client's hello, or the JA3S of a server's.
func (h *Hello) AppendJA3(text []byte) []byte {
	text = endList(appendItem(text, uint16(h.Legacy)))
	for cipher := range numbersIn(h.ciphers) {
		text = appendItem(text, cipher)
	}
	text = endList(text)
	for id := range h.Extensions() {
		text = appendItem(text, id)
	}
	if h.IsClient {
		text = endList(text)
		for group := range numbersIn(h.groups) {
			text = appendItem(text, group)
		}
		text = endList(text)
		for _, format := range h.formats {
			text = appendItem(text, uint16(format))
		}
	}
	return bytes.TrimSuffix(text, []byte("-"))
}

func appendItem(text []byte, value uint16) []byte {
	if isGREASE(value) {
		return text
	}
	return append(strconv.AppendUint(text, uint64(value), 10), '-')
}

func endList(text []byte) []byte { return append(bytes.TrimSuffix(text, []byte("-")), ',') }

// A Carrier is what a hello travels in, by its letter in JA4.
type Carrier byte

// The carriers.
const (
	OverTCP  Carrier = 't'
	OverQUIC Carrier = 'q'
)

// JA4Size is that of every such fingerprint.
const JA4Size = 36

var ja4Versions = map[Version]string{SSL3: "s3", TLS10: "10", TLS11: "11", TLS12: "12", TLS13: "13"}

// AppendJA4 appends the fingerprint of a client's hello. Like Suricata, it hashes an empty list as it does any other.
func (h *Hello) AppendJA4(text []byte, carrier Carrier) []byte {
	const usualCount = 64
	ciphers := appendNumbers(make([]uint16, 0, usualCount), h.ciphers)
	signatures := appendNumbers(make([]uint16, 0, usualCount), h.signatures)
	extensions := make([]uint16, 0, usualCount)
	for id := range h.Extensions() {
		if !isGREASE(id) {
			extensions = append(extensions, id)
		}
	}
	destination := byte('i')
	if slices.Contains(extensions, ServerName) {
		destination = 'd'
	}
	text = append(text, byte(carrier))
	text = append(text, cmp.Or(ja4Versions[h.highestVersion(carrier)], "00")...)
	text = append(text, destination)
	text = appendCount(appendCount(text, len(ciphers)), len(extensions))
	text = h.appendProtocolMark(text)

	extensions = slices.DeleteFunc(extensions, func(id uint16) bool { return id == ServerName || id == Protocols })
	slices.Sort(ciphers)
	slices.Sort(extensions)
	var room [512]byte
	text = appendShortHash(text, appendHexList(room[:0], ciphers))
	listed := append(appendHexList(room[:0], extensions), '_')
	return appendShortHash(text, appendHexList(listed, signatures))
}

// appendNumbers leaves numbers on the stack, where slices.AppendSeq would not.
func appendNumbers(numbers []uint16, list []byte) []uint16 {
	for number := range numbersIn(list) {
		numbers = append(numbers, number)
	}
	return numbers
}

// highestVersion follows Suricata, which over TCP looks no further than the first that it knows.
func (h *Hello) highestVersion(carrier Carrier) Version {
	highest := max(h.Legacy, h.Version)
	if carrier == OverQUIC {
		for version := range h.Versions() {
			highest = max(highest, Version(version))
		}
	}
	return highest
}

func appendCount(text []byte, count int) []byte {
	const mostCounted = 99
	count = min(count, mostCounted)
	return append(text, '0'+byte(count/10), '0'+byte(count%10))
}

// appendProtocolMark appends the two ends of the first protocol of ALPN, or of its hex if they are odd characters.
func (h *Hello) appendProtocolMark(text []byte) []byte {
	for name := range h.Protocols() {
		if len(name) == 2 && isGREASE(be.Uint16(name)) {
			break
		}
		first, last := name[0], name[len(name)-1]
		if isAlphanumeric(first) && isAlphanumeric(last) {
			return append(text, first, last)
		}
		return append(text, lowerDigits[first>>4], lowerDigits[last&15])
	}
	return append(text, "00"...)
}

func isAlphanumeric(c byte) bool {
	return c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z'
}

func appendHexList(text []byte, values []uint16) []byte {
	for i, value := range values {
		if i > 0 {
			text = append(text, ',')
		}
		text = hex.AppendEncode(text, []byte{byte(value >> 8), byte(value)})
	}
	return text
}

func appendShortHash(text, data []byte) []byte {
	const kept = 6
	sum := sha256.Sum256(data)
	return hex.AppendEncode(append(text, '_'), sum[:kept])
}
