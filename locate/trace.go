package locate

import (
	"context"
	"errors"

	"github.com/pinspot/pinspot/locate/internal/profile"
)

func observeByTracing(_ context.Context, options Options) (*profile.Profile, func() error, error) {
	if len(options.Command) == 0 {
		return nil, nil, errNoCommand
	}
	return nil, nil, errors.New("this build has no tracer")
}
