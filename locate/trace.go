package locate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/pinspot/pinspot/locate/internal/process/cache"
	"github.com/pinspot/pinspot/locate/internal/process/layout"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/trace/model"
	"github.com/pinspot/pinspot/locate/internal/trace/record"
	"github.com/pinspot/pinspot/locate/internal/trace/tracer"
)

// batchesAhead is how far the program may get ahead of the simulation, which runs beside it.
const batchesAhead = 16

func observeByTracing(ctx context.Context, options Options) (*profile.Profile, func() error, error) {
	if len(options.Command) == 0 {
		return nil, nil, errNoCommand
	}
	geometry, warnings, err := chooseGeometry(options.Cache)
	if err != nil {
		return nil, nil, err
	}

	files, batches := &layout.Files{}, make(chan record.Batch, batchesAhead)
	var run profile.Run
	go func() {
		defer close(batches)
		run, err = tracer.Run(ctx, tracer.Config{
			Command: options.Command, Dir: options.Dir, Env: options.Env,
			Stdin: options.Stdin, Stdout: options.Stdout, Stderr: options.Stderr,
			Libraries: options.Libraries, Files: files, Batches: batches,
		})
	}()
	m := model.New(model.Config{Name: filepath.Base(options.Command[0]), Geometry: geometry, NoPrefetch: options.NoPrefetch})
	for batch := range batches {
		m.Read(batch)
	}
	run.Engine = string(Trace)
	run.Warnings = append(warnings, run.Warnings...)
	traced := m.Profile(run, files)
	if err != nil {
		return nil, nil, errors.Join(err, files.Close())
	}
	return traced, files.Close, nil
}

func chooseGeometry(text string) (geometry cache.Geometry, warnings []string, err error) {
	if text != "" {
		geometry, err = cache.ParseGeometry(text)
		if err != nil {
			err = fmt.Errorf("the cache to simulate: %w", err)
		}
		return geometry, nil, err
	}
	geometry, err = cache.ReadGeometry(os.DirFS("/sys/devices/system/cpu/cpu0/cache"))
	if err != nil {
		return cache.Typical, []string{"/sys does not describe this machine's cache, so a typical one is simulated"}, nil
	}
	return geometry, nil, nil
}
