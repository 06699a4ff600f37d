package escape

import "bytes"

const (
	escapeCode = 0x1b
	// maxSize is that of a percent escape which was escaped three more times.
	maxSize = len("%2525252F")
	// maxColourSize leaves room for two colours of 24 bits.
	maxColourSize = 48
)

// Last returns the escape with which text ends. A terminal's colour code counts as one.
func Last(text []byte) Escape {
	for size := 2; size <= min(len(text), maxSize); size++ {
		found := First(text[len(text)-size:])
		if found.Size == size {
			return found
		}
	}
	return lastColour(text)
}

// First returns the escape with which text starts, in any notation that can end in a letter or a digit.
func First(text []byte) Escape {
	if len(text) < 2 {
		return Escape{}
	}
	switch text[0] {
	case '\\':
		if text[1] == '0' && Backslash(text).Size == 0 {
			return Escape{Size: 2}
		}
		return Backslash(text)
	case '%':
		return repeatedPercent(text)
	case '=':
		return QuotedPrintable(text)
	case '#':
		return control(byteAt(text, 1, 3, 8)) // syslog
	case '^':
		return control(Escape{Value: rune(text[1]) - '@', Size: 2}) // cat -v
	case '`':
		return control(Backslash([]byte{'\\', text[1]})) // PowerShell
	case '_':
		return officeEscape(text)
	}
	return Escape{}
}

func control(e Escape) Escape {
	if e.Value < 0 || e.Value >= ' ' {
		return Escape{}
	}
	return e
}

func repeatedPercent(text []byte) Escape {
	e := Percent(text)
	for e.Value == '%' && e.Size < maxSize {
		inner := byteAt(text, e.Size, 2, 16)
		if inner.Size == 0 {
			break
		}
		e = inner
	}
	return e
}

// officeEscape reads the _x000A_ of Office's and PowerShell's XML.
func officeEscape(text []byte) Escape {
	const size = len("_x000A_")
	if len(text) < size || text[1] != 'x' || text[size-1] != '_' {
		return Escape{}
	}
	e := number(text, 2, 4, 16)
	if e.Size > 0 {
		e.Size = size
	}
	return e
}

// lastColour reads the likes of ESC[1;31m and ESC[K. The ESC may be escaped itself, or lost.
func lastColour(text []byte) Escape {
	tail := text[max(0, len(text)-maxColourSize):]
	if len(tail) == 0 || tail[len(tail)-1] != 'm' && tail[len(tail)-1] != 'K' {
		return Escape{}
	}
	opening := bytes.TrimRight(tail[:len(tail)-1], "0123456789;:")
	before, isOpen := bytes.CutSuffix(opening, []byte{'['})
	hasNumbers := len(opening) < len(tail)-1
	if !isOpen || !hasNumbers && !endsWithEscapeCode(before) {
		return Escape{}
	}
	return Escape{Value: escapeCode, Size: len(tail) - len(before)}
}

func endsWithEscapeCode(text []byte) bool {
	return bytes.HasSuffix(text, []byte{escapeCode}) || Last(text).Value == escapeCode
}
