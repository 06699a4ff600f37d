package http

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// splitTarget parts the host and port of an absolute URI, or of a CONNECT request, from the rest.
func splitTarget(uri []byte, connect bool) (authority, target []byte) {
	if word, rest := firstWord(uri); connect && !bytes.ContainsRune(word, '/') {
		return word, rest
	}
	scheme := bytes.IndexAny(uri, ":/?")
	if scheme <= 0 || !bytes.HasPrefix(uri[scheme:], []byte("://")) {
		return nil, uri
	}
	authority = uri[scheme+len("://"):]
	if end := bytes.IndexAny(authority, "/?#"); end >= 0 {
		authority, target = authority[:end], authority[end:]
	}
	return authority[bytes.LastIndexByte(authority, '@')+1:], target
}

// normalURI decodes the path or the query a second time, for users whose servers do.
func (m *side) normalURI(s *app.Session, target []byte) []byte {
	uri := appendNormalURI(m.tx.Reserve(len(target)), target)
	if bytes.IndexByte(uri, '%') < 0 {
		return uri
	}
	path, _ := pathOf(uri)
	query := uri[len(path):]
	if s.Settings.IsOn(doubleDecodePath) {
		path = cleanPath(m.unescapeAgain(path))
	}
	if s.Settings.IsOn(doubleDecodeQuery) {
		query = m.unescapeAgain(query)
	}
	return append(path, query...)
}

// unescapeAgain works in place.
func (m *side) unescapeAgain(text []byte) []byte {
	again := appendUnescaped(text[:0], text)
	m.noteIf(len(again) < len(text), doubleEncodedURI)
	return again
}

// appendNormalURI appends target as a server understands it, which is never longer. Escapes are
// decoded once, and the path loses its dot segments and doubled separators.
func appendNormalURI(dst, target []byte) []byte {
	pathSize := bytes.IndexAny(target, "?#")
	if pathSize < 0 {
		pathSize = len(target)
	}
	decoded := appendUnescaped(dst, target[:pathSize])
	path := cleanPath(decoded[len(dst):])
	return appendUnescaped(decoded[:len(dst)+len(path)], target[pathSize:])
}

// appendUnescaped decodes %XX and Microsoft's %uXXXX, and keeps an escape that is malformed.
func appendUnescaped(dst, text []byte) []byte {
	for {
		at := bytes.IndexByte(text, '%')
		if at < 0 {
			return append(dst, text...)
		}
		dst, text = append(dst, text[:at]...), text[at:]
		if value, ok := hexDigits(text[1:], 2); ok {
			dst, text = append(dst, byte(value)), text[3:]
		} else if value, ok := hexDigits(text[min(2, len(text)):], 4); ok && text[1]|0x20 == 'u' {
			dst, text = append(dst, narrow(value)), text[6:]
		} else {
			dst, text = append(dst, '%'), text[1:]
		}
	}
}

func hexDigits(text []byte, count int) (value int, ok bool) {
	if len(text) < count {
		return 0, false
	}
	for _, c := range text[:count] {
		if hexValue(c) > 15 {
			return 0, false
		}
		value = value<<4 | int(hexValue(c))
	}
	return value, true
}

// narrow maps a UTF-16 code to a byte, as IIS does: full-width forms become their ASCII twins.
func narrow(code int) byte {
	const fullWidthFirst, fullWidthLast = 0xff01, 0xff5e
	switch {
	case code < 0x100:
		return byte(code)
	case code >= fullWidthFirst && code <= fullWidthLast:
		return byte(code - fullWidthFirst + '!')
	}
	return '?'
}

// cleanPath works in place. A backslash is a separator too.
func cleanPath(path []byte) []byte {
	for i, c := range path {
		if c == '\\' {
			path[i] = '/'
		}
	}
	clean := path[:0]
	for rest := path; len(rest) > 0; {
		size := bytes.IndexByte(rest[1:], '/') + 1
		if size == 0 {
			size = len(rest)
		}
		segment := rest[:size] // with the slash before it
		rest = rest[size:]
		switch string(segment) {
		case "/..":
			clean = clean[:max(bytes.LastIndexByte(clean, '/'), 0)]
		case "/.", ".", "..":
		case "/":
			if len(rest) == 0 {
				clean = append(clean, '/')
			}
		default:
			clean = append(clean, segment...)
		}
	}
	return clean
}
