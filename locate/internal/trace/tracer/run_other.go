//go:build !linux || !amd64

package tracer

import (
	"context"
	"fmt"
	"runtime"

	"github.com/pinspot/pinspot/locate/internal/profile"
)

// Run fails, since only x86-64 Linux can be traced.
func Run(context.Context, Config) (profile.Run, error) {
	return profile.Run{}, fmt.Errorf("tracing needs x86-64 Linux, and this is %s/%s", runtime.GOOS, runtime.GOARCH)
}
