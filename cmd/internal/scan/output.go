package scan

import (
	"io"
	"sync"
)

const (
	// maxBacklog bounds the output that waits for earlier files. Past it, workers wait too.
	maxBacklog = 32 << 20
	// parkingCost is what a finished file or a fault is charged beyond any output.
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

// result is what a file that is not yet due has to say.
type result struct {
	text   []byte
	faults []fault
}

// A fault is an error that comes after some of the text.
type fault struct {
	after int
	err   error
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

// release writes what has waited, for the file that is due.
func (o *output) release(waiting result) {
	written := 0
	for _, f := range waiting.faults {
		o.write(waiting.text[written:f.after])
		o.report(f.err)
		written = f.after
	}
	o.write(waiting.text[written:])
	o.backlog -= len(waiting.text) + len(waiting.faults)*parkingCost
}

// slot is the writer of one file after another.
type slot struct {
	output  *output
	number  int
	waiting result
}

func (s *slot) Write(text []byte) (int, error) {
	o := s.output
	o.mu.Lock()
	defer o.mu.Unlock()
	if s.isDue(len(text)) {
		o.write(text)
	} else {
		s.waiting.text = append(s.waiting.text, text...)
	}
	if o.err != nil {
		return 0, o.err
	}
	return len(text), nil
}

// isDue releases what has waited, or else reserves room for size more.
func (s *slot) isDue(size int) bool {
	isDue := s.output.reserve(s.number, size)
	if isDue {
		s.output.release(s.waiting)
		s.waiting = result{}
	}
	return isDue
}

// report takes an error of the file or of a part of it.
func (s *slot) report(err error) {
	o := s.output
	o.mu.Lock()
	defer o.mu.Unlock()
	if s.isDue(parkingCost) {
		o.report(err)
	} else {
		s.waiting.faults = append(s.waiting.faults, fault{len(s.waiting.text), err})
	}
}

// finish ends a file, which failed if err is not nil.
func (s *slot) finish(err error) {
	if err != nil {
		s.report(err)
	}
	o := s.output
	o.mu.Lock()
	defer o.mu.Unlock()
	if !s.isDue(parkingCost) {
		o.parked[s.number] = s.waiting
		s.waiting = result{}
		return
	}
	for o.due++; len(o.parked) > 0; o.due++ {
		next, isParked := o.parked[o.due]
		if !isParked {
			break
		}
		delete(o.parked, o.due)
		o.backlog -= parkingCost
		o.release(next)
	}
	o.advanced.Broadcast()
}
