package backend

import "errors"

// A CardError is a failure of the GPU, for which the input is not to blame.
type CardError struct{ Err error }

func (e CardError) Error() string { return e.Err.Error() }
func (e CardError) Unwrap() error { return e.Err }

// IsCardError reports whether err is or wraps one.
func IsCardError(err error) bool {
	_, is := errors.AsType[CardError](err)
	return is
}
