//go:build !linux

package capture

import (
	"context"
	"errors"
)

// Listen fails: see the Linux version.
func Listen(context.Context, []string, int, Filter) (Source, error) {
	return nil, errors.New("live capture needs Linux")
}
