package scan

import (
	"io"
	"sync"
)

const (
	// maxBacklog bounds the output that waits for earlier files. Past it, workers wait too.
	maxBacklog = 32 << 20
	// parkingCost is what a finished file is charged beyond its output.
	parkingCost = 128
)

// output writes what the files of a job produce, in their order. The file that is due writes
// straight through, so a pipe's matches appear as they arrive.
type output struct {
	out       io.Writer
	separator string
	report    func(error)
	stop      func()

	mu       sync.Mutex
	advanced sync.Cond
	due      int
	parked   map[int]result
	backlog  int
	lastFile int // the last one that wrote anything
	err      error
}

// result is what a file that finished early has left to say.
type result struct {
	text []byte
	err  error
}

func newOutput(out io.Writer, separator string, report func(error), stop func()) *output {
	o := &output{out: out, separator: separator, report: report, stop: stop, parked: map[int]result{}, lastFile: -1}
	o.advanced.L = &o.mu
	return o
}

// reserve waits until file is due or the backlog has room, and reports whether it is due.
func (o *output) reserve(file, size int) (due bool) {
	for o.due != file && o.backlog+size > maxBacklog {
		o.advanced.Wait()
	}
	if o.due != file {
		o.backlog += size
	}
	return o.due == file
}

// write writes for the file that is due.
func (o *output) write(text []byte) {
	if len(text) == 0 || o.err != nil {
		return
	}
	if o.separator != "" && o.lastFile >= 0 && o.lastFile != o.due {
		_, o.err = io.WriteString(o.out, o.separator)
	}
	o.lastFile = o.due
	if o.err == nil {
		_, o.err = o.out.Write(text)
	}
	if o.err != nil {
		o.stop()
	}
}

// slot is the writer of one file after another.
type slot struct {
	output  *output
	number  int
	waiting []byte
}

func (s *slot) Write(text []byte) (int, error) {
	o := s.output
	o.mu.Lock()
	defer o.mu.Unlock()
	due := o.reserve(s.number, len(text))
	if due {
		o.write(s.waiting)
		o.backlog -= len(s.waiting)
		s.waiting = nil
		o.write(text)
	} else {
		s.waiting = append(s.waiting, text...)
	}
	if o.err != nil {
		return 0, o.err
	}
	return len(text), nil
}

// finish ends a file, which failed if err is not nil.
func (s *slot) finish(err error) {
	o := s.output
	o.mu.Lock()
	defer o.mu.Unlock()
	next := result{s.waiting, err}
	s.waiting = nil
	due := o.reserve(s.number, parkingCost)
	if !due {
		o.parked[s.number] = next
		return
	}
	for {
		o.write(next.text)
		o.backlog -= len(next.text)
		if next.err != nil {
			o.report(next.err)
		}
		o.due++
		var found bool
		next, found = o.parked[o.due]
		if !found {
			break
		}
		delete(o.parked, o.due)
		o.backlog -= parkingCost
	}
	o.advanced.Broadcast()
}
