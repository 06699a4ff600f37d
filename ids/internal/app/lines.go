package app

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/limit"
)

// A TextLine is a line of a stream. One that is longer than limit.MaxMessage comes in pieces of that size.
type TextLine struct {
	Raw    []byte // with its end; empty if more bytes must come first
	Text   []byte // without it
	Starts bool   // it is the first piece
	Ends   bool   // it is the last
}

// A LineCutter cuts one direction of a stream into lines, and never waits for more than limit.MaxMessage bytes.
type LineCutter struct {
	scanned int // how far the search for the end has come
	midLine bool
}

// Cut returns the line at the start of data. The caller must use its Raw bytes.
func (c *LineCutter) Cut(data []byte) TextLine {
	data = data[:min(len(data), limit.MaxMessage)]
	from := min(c.scanned, len(data))
	at := bytes.IndexByte(data[from:], '\n')
	switch {
	case at >= 0:
		return c.take(data[:from+at+1], true)
	case len(data) == limit.MaxMessage:
		return c.take(data, false)
	}
	c.scanned = len(data)
	return TextLine{}
}

// Rest takes what is left before a gap or the end for a line, and starts afresh.
func (c *LineCutter) Rest(rest []byte) TextLine { return c.take(rest, true) }

func (c *LineCutter) take(raw []byte, ends bool) TextLine {
	line := TextLine{Raw: raw, Text: raw, Starts: !c.midLine, Ends: ends}
	if ends {
		line.Text = bytes.TrimSuffix(bytes.TrimSuffix(raw, []byte("\n")), []byte("\r"))
	}
	*c = LineCutter{midLine: !ends}
	return line
}

// HasCRLF reports whether the line has the end that the standards ask for.
func (l *TextLine) HasCRLF() bool { return len(l.Raw)-len(l.Text) == len("\r\n") }
