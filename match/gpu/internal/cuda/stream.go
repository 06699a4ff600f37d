package cuda

import (
	"errors"
	"time"
	"unsafe"
)

// Stream is a queue of work for a card. Its items run in order, and beside those of other streams.
type Stream struct {
	context *Context
	handle  uintptr
}

// NewStream makes a stream that waits for no other.
func (c *Context) NewStream() (*Stream, error) {
	const nonBlocking = 1
	s := &Stream{context: c}
	if err := c.call(&c.driver.streamCreate, uintptr(unsafe.Pointer(&s.handle)), nonBlocking); err != nil {
		return nil, err
	}
	return s, nil
}

// Close destroys the stream.
func (s *Stream) Close() error { return s.context.call(&s.context.driver.streamDestroy, s.handle) }

// Copy queues a copy to the card. The host's memory must live, unchanged, until Wait returns.
func (s *Stream) Copy(to Pointer, from uintptr, size int) error {
	return s.context.call(&s.context.driver.memcpyHtoDAsync, uintptr(to), from, uintptr(size), s.handle)
}

// CopyBack queues a copy from the card to pinned memory, which must live until Wait returns.
func (s *Stream) CopyBack(to uintptr, from Pointer, size int) error {
	return s.context.call(&s.context.driver.memcpyDtoHAsync, to, uintptr(from), uintptr(size), s.handle)
}

// Shape is the size of a launch.
type Shape struct {
	Blocks, Threads int
	SharedBytes     int
}

// Launch queues a kernel. Each argument points at the value of one of its parameters.
func (s *Stream) Launch(k *Kernel, shape Shape, arguments ...unsafe.Pointer) error {
	return s.context.call(&s.context.driver.launchKernel, k.function,
		uintptr(shape.Blocks), 1, 1, uintptr(shape.Threads), 1, 1, uintptr(shape.SharedBytes),
		s.handle, uintptr(unsafe.Pointer(&arguments[0])), 0)
}

// Wait returns when all that was queued is done.
func (s *Stream) Wait() error { return s.context.call(&s.context.driver.streamSynchronize, s.handle) }

// Time runs what queue puts on the stream, and returns how long that took by the card's clock.
func (s *Stream) Time(queue func() error) (elapsed time.Duration, err error) {
	c, d := s.context, s.context.driver
	var events [2]uintptr
	for i := range events {
		if err := c.call(&d.eventCreate, uintptr(unsafe.Pointer(&events[i])), 0); err != nil {
			return 0, err
		}
		defer func() { err = errors.Join(err, c.call(&d.eventDestroy, events[i])) }()
	}
	start, end := events[0], events[1]
	err = errors.Join(c.call(&d.eventRecord, start, s.handle), queue(), c.call(&d.eventRecord, end, s.handle), s.Wait())
	if err != nil {
		return 0, err
	}
	var milliseconds float32
	err = c.call(&d.eventElapsedTime, uintptr(unsafe.Pointer(&milliseconds)), start, end)
	return time.Duration(float64(milliseconds) * float64(time.Millisecond)), err
}
