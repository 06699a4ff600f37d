package mimeparts

import (
	"cmp"
	"io"
	"maps"
	"mime"
	"slices"
	"strconv"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/transform"
)

// maxValues is how many values of one parameter are told apart.
const maxValues = 16

// Parameter returns each value that a program might take for a header's parameter, the likeliest first.
// One that is malformed spoils no other, a semicolon between two may be missing, and quotes may be too.
func Parameter(header, name string) (values []string) {
	pieces := map[int]string{} // of RFC 2231
	for rest := header; strings.Contains(rest, "="); {
		var key string
		key, rest, _ = strings.Cut(rest, "=")
		base, suffix, isSpecial := strings.Cut(lastWord(key), "*")
		text := strings.TrimLeft(rest, " \t")
		switch {
		case strings.HasPrefix(text, `"`):
			text, rest = cutQuoted(text[1:])
		case strings.EqualFold(base, name):
			text, rest, _ = strings.Cut(text, ";")
			text = strings.TrimSpace(text)
		}
		switch {
		case !strings.EqualFold(base, name):
		case isSpecial:
			number, piece := decodePiece(suffix, text)
			pieces[number] = cmp.Or(pieces[number], piece)
		case len(values) < maxValues:
			values = append(values, decodeWords(text), text, strings.Trim(text, "'"))
			values = distinct(values)
		}
	}
	var joined strings.Builder
	for _, number := range slices.Sorted(maps.Keys(pieces)) {
		joined.WriteString(pieces[number])
	}
	return distinct(slices.Insert(values, 0, joined.String()))
}

// distinct drops the values that are empty or repeated.
func distinct(values []string) (kept []string) {
	for _, value := range values {
		if value != "" && !slices.Contains(kept, value) {
			kept = append(kept, value)
		}
	}
	return kept
}

func lastWord(text string) string {
	text = strings.TrimRight(text, " \t")
	return text[strings.LastIndexAny(text, " \t;,\")")+1:]
}

// cutQuoted reads up to the closing quote, or to the end. A backslash in a Windows path stays.
func cutQuoted(text string) (value, rest string) {
	var unquoted strings.Builder
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '"':
			return unquoted.String(), text[i+1:]
		case strings.HasPrefix(text[i:], `\"`) || strings.HasPrefix(text[i:], `\\`):
			i++
		}
		unquoted.WriteByte(text[i])
	}
	return unquoted.String(), ""
}

// decodePiece reads the value of name*, name*N or name*N*, given what follows the first star.
func decodePiece(suffix, text string) (number int, piece string) {
	digits, isEscaped := strings.CutSuffix(suffix, "*")
	number, _ = strconv.Atoi(digits) // the only piece has none
	if !isEscaped && suffix != "" {
		return number, text
	}
	if parts := strings.SplitN(text, "'", 3); len(parts) == 3 && number == 0 { // after a charset and a language
		text = parts[2]
	}
	return number, string(transform.AppendUnescaped(nil, []byte(text)))
}

// words leaves text in whatever charset it has, since rules match bytes.
var words = mime.WordDecoder{CharsetReader: func(_ string, r io.Reader) (io.Reader, error) { return r, nil }}

// decodeWords undoes RFC 2047, which mail programs allow here though the standard does not.
func decodeWords(text string) string {
	decoded, _ := words.DecodeHeader(text) // only the charset could fail
	return decoded
}
