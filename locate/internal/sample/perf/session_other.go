//go:build !linux

package perf

import "time"

// Session is the events of a Plan. On this system there are none.
type Session struct{}

// Open returns ErrUnsupported.
func Open(Plan) (*Session, error) { return nil, ErrUnsupported }

// Attach returns ErrUnsupported.
func (*Session) Attach(int) error { return ErrUnsupported }

// Bequeath returns ErrUnsupported.
func (*Session) Bequeath() error { return ErrUnsupported }

// Attrs returns nothing.
func (*Session) Attrs() []Attr { return nil }

// Interval returns zero.
func (*Session) Interval() time.Duration { return 0 }

// Now returns zero.
func (*Session) Now() uint64 { return 0 }

// Drain returns ErrUnsupported.
func (*Session) Drain() ([]*Record, error) { return nil, ErrUnsupported }

// Lost returns zero.
func (*Session) Lost() uint64 { return 0 }

// Counts returns ErrUnsupported.
func (*Session) Counts() ([]Count, error) { return nil, ErrUnsupported }

// Close does nothing.
func (*Session) Close() error { return nil }

// Fires returns ErrUnsupported.
func (Sampled) Fires() (bool, error) { return false, ErrUnsupported }
