package app

import "github.com/pinspot/pinspot/ids/internal/limit"

// A Measure judges whether data starts with a message, and if so returns all its size. It must decide on
// the first few bytes, and be strict, since it also finds the next message after a gap.
type Measure func(data []byte) (size int64, verdict Verdict)

// A Cutter finds the messages in one direction of a stream, where each starts with its size. It passes over
// junk, and over all of a message beyond limit.MaxMessage.
type Cutter struct {
	skipping int64 // what is left of a long message
	lost     bool  // until a message starts
}

// A Cutting is what a Cutter has found. The zero value is nothing.
type Cutting struct {
	Message []byte // all of it, or its start
	Size    int64  // of all of it
	IsJunk  bool   // a run of bytes has begun where a message should have
}

// IsWhole reports whether all of the message is there.
func (c Cutting) IsWhole() bool { return int64(len(c.Message)) == c.Size }

// Next takes the data of Parse, and returns how much of it to use.
func (c *Cutter) Next(s *Session, data []byte, measure Measure) (found Cutting, used int) {
	if c.skipping > 0 {
		used = int(min(c.skipping, int64(len(data))))
		c.skipping -= int64(used)
		return Cutting{}, used
	}
	size, verdict := measure(data)
	if verdict == NotThis {
		found.IsJunk = !c.lost
		c.lost = true
		return found, junkSize(data, measure)
	}
	used = int(min(size, limit.MaxMessage))
	if verdict == NeedsMore || len(data) < used {
		return Cutting{}, 0
	}
	c.lost = false
	c.skipping = size - int64(used)
	if c.skipping > 0 {
		s.Hits[limit.Message]++
	}
	return Cutting{Message: data[:used], Size: size}, used
}

func junkSize(data []byte, measure Measure) int {
	for size := 1; size < len(data); size++ {
		if _, verdict := measure(data[size:]); verdict != NotThis {
			return size
		}
	}
	return len(data)
}

// Gap takes the arguments of the parser's Gap, or of its End with a size of 0. It returns the message that they cut short.
func (c *Cutter) Gap(size int64, rest []byte, measure Measure) (found Cutting) {
	if c.skipping == 0 && len(rest) > 0 {
		if whole, verdict := measure(rest); verdict != NotThis && verdict != NeedsMore {
			found = Cutting{Message: rest, Size: whole}
			c.skipping = whole
		}
	}
	c.lost = size > c.skipping
	c.skipping = max(c.skipping-size, 0)
	return found
}
