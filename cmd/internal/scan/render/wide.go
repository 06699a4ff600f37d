package render

import (
	"encoding/binary"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/pinspot/pinspot/internal/ioc"
)

const (
	unitSize = 2 // of UTF-16
	markUnit = 0xfeff
)

// byteOrderOf returns that of a hit whose own bytes are UTF-16, and otherwise nil.
func byteOrderOf(form ioc.Form) binary.ByteOrder {
	switch {
	case form&ioc.Base64 != 0:
		return nil
	case form&ioc.UTF16LE != 0:
		return binary.LittleEndian
	case form&ioc.UTF16BE != 0:
		return binary.BigEndian
	}
	return nil
}

// wideString returns the bounds of the string of UTF-16 that holds the hit. A control code ends it,
// as a NUL does in a program and a CR does in a log.
func (q quote) wideString(order binary.ByteOrder) (from, to int) {
	isText := func(at int) bool {
		unit := order.Uint16(q.text[at:])
		return unit == '\t' || unit >= ' ' && unit != markUnit
	}
	from, to = q.start, q.end-(q.end-q.start)%unitSize
	for from >= unitSize && isText(from-unitSize) {
		from -= unitSize
	}
	for to+unitSize <= len(q.text) && isText(to) {
		to += unitSize
	}
	return from, to
}

// decodeWide returns that string in UTF-8.
func (q quote) decodeWide(order binary.ByteOrder) quote {
	from, to := q.wideString(order)
	hitEnd := min(to, q.end+(q.end-q.start)%unitSize)
	var decoded quote
	decoded.text = appendDecoded(nil, q.text[from:q.start], order)
	decoded.start = len(decoded.text)
	decoded.text = appendDecoded(decoded.text, q.text[q.start:hitEnd], order)
	decoded.end = len(decoded.text)
	decoded.text = appendDecoded(decoded.text, q.text[hitEnd:to], order)
	return decoded
}

func appendDecoded(dst, wide []byte, order binary.ByteOrder) []byte {
	units := make([]uint16, len(wide)/unitSize)
	for i := range units {
		units[i] = order.Uint16(wide[unitSize*i:])
	}
	for _, r := range utf16.Decode(units) {
		dst = utf8.AppendRune(dst, r)
	}
	return dst
}

// readable returns a line's text, which lies at offset, with the strings of UTF-16 around its matches
// in UTF-8, and the places of the matches in that.
func readable(text []byte, offset int64, spans []span) (decoded []byte, moved []span) {
	clamp := func(at int64) int { return int(min(at-offset, int64(len(text)))) }
	at := 0
	for i, s := range spans {
		limit := len(text)
		if i+1 < len(spans) {
			limit = clamp(spans[i+1].start)
		}
		q := quote{text, clamp(s.start), clamp(s.end)}.slice(at, limit)
		from, to, part := q.start, q.end, q.slice(q.start, q.end)
		if order := byteOrderOf(s.form); order != nil {
			from, to = q.wideString(order)
			part = q.decodeWide(order)
		}
		if gap := q.text[:from]; at > 0 || !isWideLineEnd(gap) {
			decoded = append(decoded, gap...)
		}
		base := int64(len(decoded))
		moved = append(moved, span{start: base + int64(part.start), end: base + int64(part.end)})
		decoded = append(decoded, part.text...)
		at += to
	}
	if !isWideLineEnd(text[at:]) {
		decoded = append(decoded, text[at:]...)
	}
	return decoded, moved
}

// isWideLineEnd reports whether text is what a cut at a line feed byte leaves of a line end, or a mark.
func isWideLineEnd(text []byte) bool {
	switch string(text) {
	case "\x00", "\r\x00", "\x00\r\x00", "\xff\xfe", "\xfe\xff":
		return true
	}
	return false
}

func (s span) isWide() bool { return byteOrderOf(s.form) != nil }
