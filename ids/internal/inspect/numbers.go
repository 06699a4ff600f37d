package inspect

import (
	"bytes"
	"encoding/base64"
	"math/bits"
	"strconv"

	"github.com/pinspot/pinspot/ids/internal/rule"
	"github.com/pinspot/pinspot/ids/internal/transform"
)

// read runs one of the byte_ keywords, and returns the new cursor.
func (in *Inspector) read(step *rule.Step, data []byte, from, cursor int) (_ int, ok bool) {
	read := step.Read
	at, size := from+in.value(step.Offset), in.value(step.Length)
	if size == 0 && read.Text && step.Kind != rule.ByteJump { // as many digits as there are
		const maxDigits = 23
		size = min(max(len(data)-at, 1), maxDigits)
	}
	if at < 0 || at+size > len(data) || size > 8 && !read.Text {
		return 0, false
	}
	n, used, ok := number(read, data[at:at+size], read.LittleEndian || read.AsDeclared && in.LittleEndian)
	if !ok {
		return 0, false
	}
	if read.Mask != 0 {
		n = n & read.Mask >> bits.TrailingZeros64(read.Mask)
	}
	n = (n*read.Multiplier + read.Align - 1) &^ (read.Align - 1)
	operand := read.Operand
	if read.Variable != 0 {
		operand = in.variables[read.Variable]
	}
	switch step.Kind {
	case rule.ByteTest:
		return cursor, read.Operator.Holds(n, operand) != step.Negated
	case rule.ByteJump:
		return jump(read, n, at+used, len(data))
	case rule.ByteMath:
		n, ok = read.Operator.Apply(n, operand)
	}
	in.variables[read.Result] = n
	return at + used, ok
}

func jump(read *rule.Read, distance uint64, from, size int) (cursor int, ok bool) {
	const tooFar = 1 << 40
	if read.FromStart {
		from = 0
	} else if read.FromEnd {
		from = size
	}
	cursor = max(from+int(min(distance, tooFar))+int(read.PostOffset), 0)
	return cursor, cursor <= size
}

func number(read *rule.Read, field []byte, littleEndian bool) (n uint64, used int, ok bool) {
	if read.Text && len(field) > 0 {
		return leadingNumber(field, int(read.Base))
	}
	for i, b := range field {
		if littleEndian {
			n |= uint64(b) << (8 * i)
		} else {
			n = n<<8 | uint64(b)
		}
	}
	return n, len(field), true
}

// leadingNumber reads as C's strtoull does.
func leadingNumber(text []byte, base int) (n uint64, used int, ok bool) {
	digits := bytes.TrimLeft(text, " \t\n\v\f\r")
	digits, negative := bytes.CutPrefix(digits, []byte("-"))
	if !negative {
		digits = bytes.TrimPrefix(digits, []byte("+"))
	}
	switch {
	case base%16 == 0 && len(digits) > 2 && digits[0] == '0' && digits[1]|0x20 == 'x' && digitValue(digits[2]) < 16:
		base, digits = 16, digits[2:]
	case base == 0 && bytes.HasPrefix(digits, []byte("0")):
		base = 8
	case base == 0:
		base = 10
	}
	count := 0
	for count < len(digits) && digitValue(digits[count]) < base {
		count++
	}
	if count == 0 {
		return 0, 0, false
	}
	n, err := strconv.ParseUint(string(digits[:count]), base, 64)
	if negative {
		n = -n
	}
	return n, len(text) - len(digits) + count, err == nil
}

func digitValue(b byte) int {
	if at := bytes.IndexByte([]byte("0123456789abcdef"), transform.Lower(b)); at >= 0 {
		return at
	}
	return 16
}

// decodeBase64 decodes up to the first byte that is not of the alphabet.
func (in *Inspector) decodeBase64(text []byte) []byte {
	size := 0
	for size < len(text) && (text[size]-'/' <= '9'-'/' || text[size]|0x20-'a' < 26 || text[size] == '+') {
		size++
	}
	if size%4 == 1 { // too few bits for a byte
		size--
	}
	in.decoded, _ = base64.RawStdEncoding.AppendDecode(in.decoded[:0], text[:size]) // it holds nothing invalid
	return in.decoded
}
