package mimeparts

import (
	"bytes"
	"encoding/hex"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

// decodingCost is the work for each byte that is decoded.
const decodingCost = 4

// decode returns each reading of a body under its Content-Transfer-Encoding. No library will do, since they
// stop at the first fault and mail programs do not.
func (w *walker) decode(encoding string, body []byte, wanted int) (readings [][]byte) {
	isBase64, isQuoted := strings.Contains(encoding, "base64"), strings.Contains(encoding, "quoted")
	isUU := strings.Contains(encoding, "uue")
	isPlain := !isBase64 && !isQuoted && !isUU
	if isPlain || !w.Spend(decodingCost*limit.Work(len(body))) {
		return [][]byte{body}
	}
	room := func() []byte { return w.Room(min(len(body), wanted+1))[:0:min(len(body), wanted+1)] }
	isSound := true
	if isBase64 {
		data, faults := decodeBase64(room(), body, true)
		readings = append(readings, data)
		if faults.innerPadding {
			data, _ = decodeBase64(room(), body, false)
			readings = append(readings, data)
		}
		isSound = faults == base64Faults{}
		w.raiseUnless(isSound, w.events.Base64)
	}
	if isQuoted {
		data, ok := decodeQuoted(room(), body)
		readings = append(readings, data)
		isSound = isSound && ok
		w.raiseUnless(ok, w.events.QuotedPrintable)
	}
	if isUU {
		readings = append(readings, decodeUU(room(), body))
	}
	// Most servers pay no heed to the encoding of a part of a form.
	if !isSound || w.isForm || encoding != "base64" && encoding != "quoted-printable" {
		readings = append(readings, body)
	}
	return readings
}

func (w *walker) raiseUnless(isSound bool, event *app.Event) {
	if !isSound && event != nil {
		w.Raise(event)
	}
}

// What a byte is in base64, beyond the 64 digits.
const (
	padding = 64 + iota
	space
	foreign
)

var base64Values = func() (values [256]byte) {
	for b := range values {
		values[b] = foreign
	}
	for value, b := range []byte("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=") {
		values[b] = byte(value)
	}
	for _, b := range []byte(" \t\r\n") {
		values[b] = space
	}
	return values
}()

type base64Faults struct{ foreignBytes, innerPadding bool }

// decodeBase64 fills dst, and passes over what is not of the alphabet. Padding either ends a run of digits,
// or is passed over too.
func decodeBase64(dst, text []byte, paddingEnds bool) (_ []byte, faults base64Faults) {
	var bits, count uint
	padded := false
	for _, b := range text {
		switch value := base64Values[b]; value {
		case space:
		case foreign:
			faults.foreignBytes = true
		case padding:
			padded = true
			if paddingEnds {
				count = 0
			}
		default:
			faults.innerPadding = padded
			bits = bits<<6 | uint(value)
			count += 6
		}
		if count < 8 {
			continue
		}
		if len(dst) == cap(dst) {
			break
		}
		count -= 8
		dst = append(dst, byte(bits>>count))
	}
	return dst, faults
}

// decodeQuoted fills dst. It keeps an equals sign that starts no escape.
func decodeQuoted(dst, text []byte) (_ []byte, isSound bool) {
	isSound = true
	for len(text) > 0 && len(dst) < cap(dst) {
		b := [1]byte{text[0]}
		text = text[1:]
		if b[0] != '=' {
			dst = append(dst, b[0])
			continue
		}
		if rest, isSoftBreak := cutLineEnd(bytes.TrimLeft(text, " \t")); isSoftBreak {
			text = rest
			continue
		}
		n, _ := hex.Decode(b[:], text[:min(len(text), 2)])
		isSound = isSound && n == 1
		text = text[2*n:]
		dst = append(dst, b[0])
	}
	return dst, isSound
}

// decodeUU fills dst from the lines that follow "begin". The first byte of each says how many it holds.
func decodeUU(dst, text []byte) []byte {
	digit := func(b byte) uint { return uint(b-' ') % 64 }
	_, text, _ = bytes.Cut(text, []byte("begin "))
	_, text, _ = bytes.Cut(text, []byte("\n"))
	for line := range bytes.Lines(text) {
		if line[0] < ' ' || line[0] > '`' {
			continue
		}
		end := min(len(dst)+int(digit(line[0])), cap(dst))
		var bits, count uint
		for _, b := range line[1:] {
			bits = bits<<6 | digit(b)
			count += 6
			if count >= 8 && len(dst) < end {
				count -= 8
				dst = append(dst, byte(bits>>count))
			}
		}
	}
	return dst
}

func withoutLineEnd(text []byte) []byte {
	return bytes.TrimSuffix(bytes.TrimSuffix(text, []byte("\n")), []byte("\r"))
}

// cutLineEnd takes off the end of a line, in any form, or reports that text starts with none.
func cutLineEnd(text []byte) (rest []byte, ok bool) {
	rest = bytes.TrimPrefix(bytes.TrimPrefix(text, []byte("\r")), []byte("\n"))
	return rest, len(rest) < len(text) || len(text) == 0
}
