//go:build (amd64 || arm64) && !nogpu

package gputest

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/ebitengine/purego"

	"github.com/pinspot/pinspot/internal/testkit/testenv"
)

var loaded struct {
	once    sync.Once
	standIn *StandIn
	err     error
}

// Install gives the process fresh cards, and fails the test if it leaves anything on them.
func Install(t testing.TB, config Config) *StandIn {
	t.Helper()
	if RealCards() {
		t.Skip("needs the stand-in, and PINSPOT_TEST_GPU asks for the real driver")
	}
	compiler, root := testenv.Program(t, "g++"), testenv.Root(t)
	loaded.once.Do(func() { loaded.standIn, loaded.err = load(compiler, root, t.TempDir()) })
	if loaded.err != nil {
		t.Fatal(loaded.err)
	}
	s := loaded.standIn
	s.reset(config.Cards, cmp.Or(config.Memory, 1<<30))
	t.Cleanup(func() {
		if n := s.leaks(); n != 0 {
			t.Errorf("%d allocations or handles were left on the cards", n)
		}
	})
	return s
}

func load(compiler, root, scratch string) (*StandIn, error) {
	sources := filepath.Join(root, "internal", "testkit", "gputest", "testdata")
	kernels := filepath.Join(root, "match", "gpu", "internal", "kernels")
	for _, folder := range []string{sources, kernels} {
		// The test cache sees what the test itself reads, and not what the compiler does.
		if _, err := os.ReadDir(folder); err != nil {
			return nil, err
		}
	}
	// The loader answers a later request for libcuda.so.1 with the open library of that soname.
	path := filepath.Join(scratch, "standin.so")
	build := exec.Command(compiler, "-std=c++20", "-O1", "-shared", "-fPIC", "-fno-strict-aliasing", "-U_FORTIFY_SOURCE",
		"-Wl,-soname,libcuda.so.1,-Bsymbolic", "-I", kernels, "-o", path, filepath.Join(sources, "driver.cpp"))
	if output, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("compiling the stand-in: %w\n%s", err, output)
	}
	library, err := purego.Dlopen(path, purego.RTLD_NOW)
	if err != nil {
		return nil, err
	}
	s := new(StandIn)
	purego.RegisterLibFunc(&s.FailAfter, library, "standinFailAfter")
	purego.RegisterLibFunc(&s.Launches, library, "standinLaunches")
	purego.RegisterLibFunc(&s.reset, library, "standinReset")
	purego.RegisterLibFunc(&s.leaks, library, "standinLeaks")
	return s, nil
}
