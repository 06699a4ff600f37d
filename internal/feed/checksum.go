package feed

import (
	"bytes"

	"github.com/pinspot/pinspot/internal/ioc"
)

var bsdChecksum = lazily(`^[A-Z][\w/-]+ ?\((.*)\) ?= ?([[:xdigit:]]{32,})$`)

// cutChecksum reads "HASH  NAME", "HASH *NAME" and "SHA256 (NAME) = HASH". A backslash before them
// says that the name has escapes.
func cutChecksum(line []byte) (hash, name []byte, ok bool) {
	line = bytes.TrimPrefix(line, []byte{'\\'})
	hash, name, _ = bytes.Cut(line, []byte{' '})
	if hasPrefix(name, " ", "*") {
		name = name[1:]
		return hash, name, ioc.KindOf(hash) == ioc.Hash && ioc.KindOf(name) != ioc.Hash
	}
	if bytes.IndexByte(line, '=') < 0 || bytes.IndexByte(line, ')') < 0 {
		return nil, nil, false
	}
	parts := bsdChecksum().FindSubmatch(line)
	if parts == nil {
		return nil, nil, false
	}
	return parts[2], parts[1], true
}

func isChecksums(_ []byte, lines sample) bool {
	return lines.mostly(func(line []byte) bool {
		_, _, ok := cutChecksum(line)
		return ok
	})
}

func (p *parser) readChecksums(text []byte) error {
	p.newList(text).read(text, p.addChecksum)
	return nil
}

func (p *parser) addChecksum(line []byte) bool {
	hash, name, ok := cutChecksum(line)
	if !ok {
		return false
	}
	if string(name) == "-" {
		name = nil // standard input
	}
	p.addValue(hash, string(name))
	return true
}
