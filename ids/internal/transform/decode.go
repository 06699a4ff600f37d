package transform

import (
	"bytes"
	"encoding/base64"
)

// Xor returns the transform that combines each byte with the next of a repeated key.
func Xor(key []byte) Transform {
	return Transform{Append: func(dst, data []byte) []byte {
		for i, b := range data {
			dst = append(dst, b^key[i%len(key)])
		}
		return dst
	}}
}

// A Base64Mode says what becomes of a byte that is not of the alphabet.
type Base64Mode uint8

// The modes.
const (
	RFC4648 Base64Mode = iota // it ends the text
	RFC2045                   // it is passed over
	Strict                    // nothing is decoded
)

// FromBase64 returns the transform that decodes so many bytes at an offset, or with size 0 all that follow it.
// As in Suricata, a text that is too short or yields nothing stays as it is.
func FromBase64(offset, size int, mode Base64Mode) Transform {
	return Transform{Append: func(dst, data []byte) []byte {
		if offset+size > len(data) {
			return append(dst, data...)
		}
		text := data[offset:]
		if size > 0 {
			text = text[:size]
		}
		if decoded := appendDecoded(dst, text, mode); len(decoded) > len(dst) {
			return decoded
		}
		return append(dst, data...)
	}}
}

func appendDecoded(dst, text []byte, mode Base64Mode) []byte {
	if mode != Strict {
		return appendLeniently(dst, text, mode)
	}
	decoded, err := base64.StdEncoding.Strict().AppendDecode(dst, text)
	if err != nil || bytes.ContainsAny(text, "\r\n") {
		return dst
	}
	return decoded
}

const notBase64 = 0xff

var sextets = func() (values [256]byte) {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	for b := range values {
		values[b] = byte(bytes.IndexByte([]byte(alphabet), byte(b)))
	}
	return values
}()

// appendLeniently decodes a last group without its padding, and goes on after one that has it.
func appendLeniently(dst, text []byte, mode Base64Mode) []byte {
	var bits, count uint
	for _, b := range text {
		switch {
		case sextets[b] != notBase64:
			bits, count = bits<<6|uint(sextets[b]), count+6
		case b == '=':
			count = 0
		case mode == RFC4648:
			return dst
		}
		if count >= 8 {
			count -= 8
			dst = append(dst, byte(bits>>count))
		}
	}
	return dst
}
