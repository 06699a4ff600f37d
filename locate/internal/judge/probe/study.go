package probe

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/x86"
	"github.com/pinspot/pinspot/locate/internal/judge/dataflow"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/technique"
)

const (
	// A study begins once a line or a set has come up studyAfter times. It ends once that has come up
	// as often again, so that whole rounds are seen, and the loop has acted minStudiedActs times.
	studyAfter     = technique.MinRecurrence / 2
	minStudiedActs = 32
	// studiedReach is how many instructions are recorded after each timer read or use of a watched
	// line. What lies further from both is a wait or a victim.
	studiedReach = 1000

	// In instructions: of one study, and of a whole run.
	maxStudySteps = 200_000
	maxRunSteps   = 2_000_000
)

// A study is a few rounds of one act in one loop, instruction by instruction. It is only recorded
// while the program runs, and is followed at the end if the loop has met a rule.
type study struct {
	group
	recording *recording
	from, to  int // in the recording

	opening *profile.Node // where the loop reads its timer first
	windows []uint64      // those of the act
	acts    int
	subject *tally
	until   uint64 // the subject's count
	isOver  bool
}

// A group is the tallies of one act in one loop.
type group struct {
	act  act
	loop *profile.Node
}

// A recording holds the steps of all the studies of a thread.
type recording struct {
	steps       []dataflow.Step
	open        []*study
	until, upTo uint64 // in the thread's instructions: how far it is to go on, and how far it has come
}

// consider is told of each act once its tally is complete, and begins or advances a study.
func (t *Thread) consider(a act, loop *profile.Node, counted *tally) {
	for _, s := range t.recording.open {
		if s.group == (group{a, loop}) {
			t.advance(s)
		}
	}
	isPowerOfTwo := counted.count&(counted.count-1) == 0
	if counted.watched != nil || counted.count < studyAfter || !isPowerOfTwo || !counted.isCandidate(a) {
		return
	}
	t.watch(a, counted)
	d := t.space.detector
	key := group{a, loop}
	if d.studies[key] != nil || d.recorded >= maxRunSteps {
		return
	}
	start := len(t.recording.steps)
	s := &study{group: key, recording: &t.recording, from: start, to: start, opening: t.interval.node}
	s.subject = counted
	s.until = counted.count + studyAfter
	d.studies[key] = s
	t.recording.open = append(t.recording.open, s)
	t.keepRecording()
}

// isCandidate reports whether an act may yet meet a rule that asks for a study.
func (t *tally) isCandidate(a act) bool {
	switch a {
	case timedSet:
		return t.isSparse()
	case timedRead:
		isOfASet := t.afterCollider > 0 || t.primed > 0 && t.onBeat > 0
		return t.isSparse() && (isOfASet || t.evicted > 0 || t.aimedAt > 0 || t.isShared)
	}
	return a != idleFlush
}

func (t *Thread) advance(s *study) {
	s.acts++
	if s.act != hammered {
		s.windows = append(s.windows, t.timerReads-1)
	}
	s.isOver = s.acts >= minStudiedActs && s.subject.count >= s.until
	t.keepRecording()
}

func (t *Thread) keepRecording() {
	if len(t.recording.open) > 0 {
		t.recording.until = t.blockEnd + studiedReach
	}
}

func (t *Thread) noteTimerInStudies() {
	if slices.ContainsFunc(t.recording.open, func(s *study) bool { return s.opening == t.node }) {
		t.keepRecording()
	}
}

// IsRecording reports whether the thread wants to be told of each instruction.
func (t *Thread) IsRecording() bool { return t.blockStart < t.recording.until }

// Record takes the instructions of the latest Step, whose timer reads it must have been told of.
// It numbers their windows.
func (t *Thread) Record(steps []dataflow.Step) {
	r := &t.recording
	if r.upTo != t.blockStart {
		r.steps = append(r.steps, dataflow.Step{Changes: ^x86.RegSet(0)})
	}
	r.upTo = t.blockEnd
	start := len(r.steps)
	r.steps = append(r.steps, steps...)
	window := t.timerReads
	for i := len(r.steps) - 1; i >= start; i-- {
		if r.steps[i].ReadsTimer {
			window--
		}
		r.steps[i].Window = window
	}
	t.space.detector.recorded += len(steps)

	for _, s := range r.open {
		s.to = len(r.steps)
	}
	r.open = slices.DeleteFunc(r.open, func(s *study) bool { return s.isOver || s.to-s.from >= maxStudySteps })
	if len(r.open) == 0 {
		r.until = 0
	}
}

func (s *study) steps() []dataflow.Step { return s.recording.steps[s.from:s.to] }
