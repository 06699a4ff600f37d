package patternfile

import (
	"encoding/hex"
	"fmt"
	"strings"
	"unicode/utf8"
)

// separators may stand between bytes, as dumps, debuggers and Snort rules write them.
const separators = " \t:,-|"

// DecodeHex decodes text in place. Bytes may be set apart by separators and open with 0x or \x.
func DecodeHex(text []byte) ([]byte, error) {
	decoded := text[:0]
	for at := 0; at < len(text); {
		if strings.IndexByte(separators, text[at]) >= 0 {
			at++
			continue
		}
		if hasPrefix(text[at:]) {
			at += len("0x")
		}
		end := at
		for end < len(text) && isDigit[text[end]] {
			end++
		}
		if end+1 < len(text) && end > at && hasPrefix(text[end-1:]) && (end-at)%2 == 1 {
			end-- // the 0 of the next 0x
		}
		if end == at || (end-at)%2 == 1 {
			return nil, describe(text, end)
		}
		decoded, _ = hex.AppendDecode(decoded, text[at:end]) // the digits are checked
		at = end
	}
	return decoded, nil
}

var isDigit = func() (table [256]bool) {
	for _, digit := range "0123456789abcdefABCDEF" {
		table[digit] = true
	}
	return table
}()

func hasPrefix(text []byte) bool {
	return len(text) >= 2 && (text[0] == '0' || text[0] == '\\') && text[1]|0x20 == 'x'
}

// describe explains why a run of digits cannot end where it does.
func describe(text []byte, end int) error {
	if end == len(text) || strings.IndexByte(separators+`\`, text[end]) >= 0 {
		return fmt.Errorf("bad hex: a byte needs two digits, at column %d", max(end, 1))
	}
	r, _ := utf8.DecodeRune(text[end:])
	return fmt.Errorf("bad hex: %q at column %d is not a hex digit", r, end+1)
}
