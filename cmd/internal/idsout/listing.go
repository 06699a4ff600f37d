package idsout

import (
	"fmt"
	"strings"

	"github.com/pinspot/pinspot/ids"
)

// A Painter colours text, or leaves it plain.
type Painter bool

const (
	red    = "1;31"
	yellow = "1;33"
	bold   = "1"
	faint  = "2"
)

func (p Painter) paint(color, text string) string {
	if !p {
		return text
	}
	return "\x1b[" + color + "m" + text + "\x1b[0m"
}

// A Listing is the format for people.
type Listing struct {
	Painter
	WithCapture bool // name the file of each event
}

// Append is a Format.
func (l Listing) Append(e *ids.Event, dst []byte) []byte {
	when := e.Time.Format("2006-01-02 15:04:05.000")
	a := e.Alert
	if a == nil {
		return fmt.Appendf(dst, "%s  %s  %s\n", l.paint(faint, when), e.Type, l.place(e))
	}
	color := [...]string{red, red, yellow, bold}[min(max(a.Priority, 0), 3)]
	dst = fmt.Appendf(dst, "%s  %s  %s\n    %s\n", l.paint(faint, when), l.paint(color, a.Message),
		l.paint(faint, fmt.Sprintf("[%d:%d:%d] priority %d", a.GID, a.SID, a.Rev, a.Priority)), l.place(e))
	if a.Buffer != "" {
		dst = fmt.Appendf(dst, "    %s %s\n", l.paint(faint, fmt.Sprintf("%s at %d:", a.Buffer, a.Offset)), a.Excerpt)
	}
	return dst
}

func (l Listing) place(e *ids.Event) string {
	from, to := e.Source.String(), e.Destination.String()
	if e.Source.Port() == 0 && e.Destination.Port() == 0 {
		from, to = e.Source.Addr().String(), e.Destination.Addr().String()
	}
	var parts []string
	if e.Source.Addr().IsValid() { // a broken packet has none, nor have statistics
		parts = append(parts, strings.TrimSpace(fmt.Sprintf("%s %s -> %s %s", e.Protocol, from, to, e.AppProtocol)))
	}
	if l.WithCapture {
		parts = append(parts, e.Capture)
	}
	if e.Packet != 0 {
		parts = append(parts, fmt.Sprint("packet ", e.Packet))
	}
	if e.Subject != "" {
		parts = append(parts, shorten(e.Subject, 100))
	}
	return strings.Join(parts, "  ")
}

func shorten(text string, width int) string {
	if letters := []rune(text); len(letters) > width {
		return string(letters[:width-3]) + "..."
	}
	return text
}
