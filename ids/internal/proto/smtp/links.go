package smtp

import (
	"bytes"
	"iter"

	"github.com/pinspot/pinspot/ids/internal/app"
)

const afterScheme = "://"

var schemes = []string{"http", "https", "ftp"}

// links returns each URL in a text, and how much of it is its scheme, with the slashes.
func links(text []byte) iter.Seq2[[]byte, int] {
	return func(yield func([]byte, int) bool) {
		for {
			before, after, found := bytes.Cut(text, []byte(afterScheme))
			if !found {
				return
			}
			scheme := schemeSizeAtEnd(before)
			size := 0
			for scheme > 0 && size < len(after) && !endsLink(after[size]) {
				size++
			}
			link := text[len(before)-scheme : len(text)-len(after)+size]
			if size > 0 && !yield(link, scheme+len(afterScheme)) {
				return
			}
			text = after[size:]
		}
	}
}

func schemeSizeAtEnd(text []byte) int {
	for _, scheme := range schemes {
		if app.EqualFold(text[max(len(text)-len(scheme), 0):], scheme) {
			return len(scheme)
		}
	}
	return 0
}

func endsLink(b byte) bool {
	return b <= ' ' || b == '"' || b == '\'' || b == '<' || b == '>' || b == ']'
}
