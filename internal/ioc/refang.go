package ioc

import "bytes"

const (
	openingBrackets = "[({"
	closingBrackets = "])}"
)

// bracketed maps what analysts write in brackets to what it stands for.
var bracketed = map[string]string{
	".": ".", "dot": ".", ":": ":", "://": "://", "/": "/", "//": "//", "@": "@", "at": "@",
}

var defangedSchemes = []struct{ defanged, scheme string }{
	{"hxxp", "http"}, {"hxtp", "http"}, {"htxp", "http"}, {"h__p", "http"}, {"h**p", "http"},
	{"meow", "http"}, {"fxp", "ftp"}, {"h[tt]p", "http"}, {"h[xx]p", "http"}, {"htt[p]", "http"},
	{"[http]", "http"}, {"[https]", "https"}, {"http[s]", "https"}, {"hxxp[s]", "https"}, {"hxxp(s)", "https"},
	{"hxxx", "http"},
}

// refang undoes the ways of making an indicator unclickable. It returns text itself if there are
// none, and never changes it.
func refang(text []byte) []byte {
	if classesOf(text)&other == 0 {
		return text
	}
	if bytes.ContainsAny(text, openingBrackets) || bytes.Contains(text, []byte(`\.`)) {
		text = removeBrackets(text)
	}
	if !bytes.Contains(text, []byte("://")) {
		return text
	}
	for _, s := range defangedSchemes {
		n := len(s.defanged)
		if len(text) <= n || !bytes.EqualFold(text[:n], []byte(s.defanged)) {
			continue
		}
		if rest := text[n:]; bytes.HasPrefix(bytes.TrimLeft(rest, "sS"), []byte("://")) {
			return append([]byte(s.scheme), rest...)
		}
	}
	return text
}

func removeBrackets(text []byte) []byte {
	plain := make([]byte, 0, len(text))
	for len(text) > 0 {
		meaning, size := readBracket(text)
		switch {
		case size > 0:
			plain = append(bytes.TrimRight(plain, " "), meaning...)
			text = bytes.TrimLeft(text[size:], " ")
		case bytes.HasPrefix(text, []byte(`\.`)):
			text = text[1:]
		default:
			plain, text = append(plain, text[0]), text[1:]
		}
	}
	return plain
}

// readBracket reads a form such as "[.]" or "(at)" at the start of text. Its size is 0 if none.
func readBracket(text []byte) (meaning string, size int) {
	const longest = len("[ dot ]")
	pair := bytes.IndexByte([]byte(openingBrackets), text[0])
	if pair < 0 {
		return "", 0
	}
	end := bytes.IndexByte(text[:min(len(text), longest)], closingBrackets[pair])
	if end < 0 {
		return "", 0
	}
	var word [longest]byte
	n := copy(word[:], bytes.TrimSpace(text[1:end]))
	lowerASCII(word[:n])
	if meaning, known := bracketed[string(word[:n])]; known {
		return meaning, end + 1
	}
	return "", 0
}
