package scan

import (
	"bufio"
	"io"

	"github.com/pinspot/pinspot/internal/input"
	"github.com/pinspot/pinspot/internal/textfile"
)

// HeadSize is how many of an input's first bytes IsPlain needs.
const HeadSize = max(input.HeadSize, utf16HeadSize)

// IsPlain reports whether an input that starts with head is searched as it is. Only such an input
// can be split into ranges.
func (s *Scanner) IsPlain(head []byte) bool {
	return s.options.Raw || !input.IsCompressed(head) && (s.set.Binary || !isUTF16(head))
}

// decode returns what is to be searched of r. Patterns in hex are meant for the bytes of a text,
// so UTF-16 stays as it is for them.
func (s *Scanner) decode(r io.Reader) (io.ReadCloser, error) {
	if s.options.Raw {
		return io.NopCloser(r), nil
	}
	content, err := input.Salvage(r)
	if err != nil || s.set.Binary {
		return content, err
	}
	buffered := bufio.NewReaderSize(content, utf16HeadSize)
	var text io.Reader = buffered
	head, err := buffered.Peek(1)
	if err == nil && head[0] >= 0xfe { // a slow pipe is not waited on otherwise
		head, err = buffered.Peek(utf16HeadSize)
	}
	if err != nil {
		text = io.MultiReader(io.LimitReader(buffered, int64(len(head))), input.Failure{Err: err})
	} else if isUTF16(head) {
		return convertedText{textfile.NewReader(buffered), content}, nil
	}
	return struct {
		io.Reader
		io.Closer
	}{text, content}, nil
}

// textOf is decode for content that has been decompressed, and starts with head.
func (s *Scanner) textOf(head []byte, content io.Reader) io.Reader {
	if s.options.Raw || s.set.Binary || !isUTF16(head) {
		return content
	}
	return convertedText{textfile.NewReader(content), io.NopCloser(content)}
}

// convertedText is UTF-16 as UTF-8.
type convertedText struct {
	io.Reader
	io.Closer
}

const utf16HeadSize = 6

// isUTF16 asks for two ASCII characters after the byte-order mark, since converting a binary file
// that happens to start like one would hide all that is in it.
func isUTF16(head []byte) bool {
	if len(head) < utf16HeadSize {
		return false
	}
	isText := func(low, high byte) bool { return high == 0 && '\t' <= low && low <= '~' }
	switch string(head[:2]) {
	case "\xff\xfe":
		return isText(head[2], head[3]) && isText(head[4], head[5])
	case "\xfe\xff":
		return isText(head[3], head[2]) && isText(head[5], head[4])
	}
	return false
}
