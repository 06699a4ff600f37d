package capture

import (
	"bytes"
	"slices"
	"time"
)

const (
	largestStep = int64(10 * time.Second) // from one stamp to the next, that is believed at once
	witnesses   = 16                      // frames that may give the lie to a larger one
)

// A clock tells the time in a capture. It follows the stamps, but not a jump that the next frames take back.
type clock struct {
	now     int64 // 0 until there has been a frame, in this capture or in one before it
	started bool
	held    []Frame // from a jump that too few have followed yet
}

// set gives the frames of a batch their Clock. Unless it must decide, it holds those back that are in doubt.
func (c *clock) set(b *Batch, mustDecide bool) {
	b.Frames = slices.Insert(b.Frames, 0, c.held...)
	c.held = nil
	for i := range b.Frames {
		frame := &b.Frames[i]
		following := b.Frames[i+1 : min(i+1+witnesses, len(b.Frames))]
		switch {
		case !c.isJump(frame.Time):
			c.now = frame.Time
		case c.isTakenBack(frame.Time, following):
			b.Strays++
		case len(following) == witnesses || mustDecide:
			c.now = frame.Time
		default:
			c.hold(b.Frames[i:])
			b.Frames = b.Frames[:i]
			return
		}
		c.started = true
		frame.Clock = c.now
	}
}

// isJump lets a capture start at any time before the end of the last one.
func (c *clock) isJump(stamp int64) bool {
	return stamp > c.now+largestStep && (c.started || c.now != 0) || stamp < c.now-largestStep && c.started
}

func (c *clock) isTakenBack(stamp int64, following []Frame) bool {
	return slices.ContainsFunc(following, func(later Frame) bool {
		return later.Time >= c.now-largestStep && (stamp < c.now || later.Time < stamp-largestStep)
	})
}

func (c *clock) hold(frames []Frame) {
	for _, frame := range frames {
		frame.Data = bytes.Clone(frame.Data)
		c.held = append(c.held, frame)
	}
}
