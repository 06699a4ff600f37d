package term

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/term"
)

const (
	progressDelay    = time.Second // short work ends without a flicker
	progressInterval = 100 * time.Millisecond
	barWidth         = 24
	eraseLine        = "\r\x1b[K"
)

// Progress is a one-line bar of bytes done, which appears once work has taken a second and leaves
// no trace. It is safe for concurrent use. A nil Progress shows nothing.
type Progress struct {
	done, total atomic.Int64
	label       string
	start       time.Time
	terminal    io.Writer
	columns     func() int

	mu      sync.Mutex
	timer   *time.Timer
	visible bool
	midLine bool // other output has left a line unfinished
	stopped bool
}

// StartProgress starts a bar on w, or returns nil if w is not a terminal. A total of 0 or less is
// unknown.
func StartProgress(w io.Writer, label string, total int64) *Progress {
	file, ok := w.(*os.File)
	if !ok || !IsTerminal(file) || os.Getenv("TERM") == "dumb" {
		return nil
	}
	p := &Progress{label: label, start: time.Now(), terminal: w, columns: func() int {
		columns, _, _ := term.GetSize(int(file.Fd())) // 0 is unknown
		return columns
	}}
	p.total.Store(total)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.timer = time.AfterFunc(progressDelay, p.draw)
	return p
}

// Add records n more bytes as done.
func (p *Progress) Add(n int64) {
	if p != nil {
		p.done.Add(n)
	}
}

// SetTotal gives a total that was not known at the start.
func (p *Progress) SetTotal(total int64) {
	if p != nil {
		p.total.Store(total)
	}
}

// Stop removes the bar for good.
func (p *Progress) Stop() {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.timer.Stop()
	p.stopped = true
	p.erase()
}

// Around returns a writer to w that takes the bar out of the way, in case w shares its terminal.
func (p *Progress) Around(w io.Writer) io.Writer {
	if p == nil || !IsTerminal(w) {
		return w
	}
	return aroundWriter{p, w}
}

type aroundWriter struct {
	progress *Progress
	w        io.Writer
}

func (a aroundWriter) Write(text []byte) (int, error) {
	a.progress.mu.Lock()
	defer a.progress.mu.Unlock()
	if len(text) > 0 {
		a.progress.erase()
		a.progress.midLine = text[len(text)-1] != '\n'
	}
	return a.w.Write(text)
}

func (p *Progress) erase() {
	if p.visible {
		fmt.Fprint(p.terminal, eraseLine)
		p.visible = false
	}
}

func (p *Progress) draw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopped {
		return
	}
	p.timer.Reset(progressInterval)
	if p.midLine {
		return
	}
	line := []rune(progressLine(p.label, p.done.Load(), p.total.Load(), time.Since(p.start)))
	if columns := p.columns(); columns > 0 && len(line) >= columns {
		line = line[:columns-1] // a line that wraps cannot be erased
	}
	fmt.Fprint(p.terminal, eraseLine, string(line))
	p.visible = true
}

func progressLine(label string, done, total int64, elapsed time.Duration) string {
	rate := humanize.Bytes(uint64(float64(done) / elapsed.Seconds()))
	if total <= 0 || done <= 0 || done > total {
		return fmt.Sprintf("%s %s, %s/s", label, humanize.Bytes(uint64(done)), rate)
	}
	share := float64(done) / float64(total)
	filled := int(share * barWidth)
	left := time.Duration(float64(elapsed) * (1/share - 1)).Round(time.Second)
	return fmt.Sprintf("%s [%s%s] %d%% of %s, %s/s, %s left", label,
		strings.Repeat("=", filled), strings.Repeat(" ", barWidth-filled),
		int(share*100), humanize.Bytes(uint64(total)), rate, left)
}
