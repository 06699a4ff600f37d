package app

import "encoding/hex"

// HexPairs spells bytes for a Record as in "00:1a:ff".
func HexPairs(data []byte) string {
	var room [64]byte
	text := room[:0]
	for i := range data {
		if i > 0 {
			text = append(text, ':')
		}
		text = hex.AppendEncode(text, data[i:i+1])
	}
	return string(text)
}
