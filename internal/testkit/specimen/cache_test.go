package specimen

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
)

func TestCacheBuildsOnce(t *testing.T) {
	root := t.TempDir()
	var builds atomic.Int32
	build := func(output string) error {
		builds.Add(1)
		return os.WriteFile(output, []byte("program"), 0o600)
	}
	var users sync.WaitGroup
	for range 8 {
		users.Go(func() {
			c, err := openCache(root)
			if err != nil {
				t.Error(err)
				return
			}
			if got, err := c.get("key", build); err != nil || string(got) != "program" {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
	users.Wait()
	if builds.Load() != 1 {
		t.Errorf("built %d times", builds.Load())
	}
}

func TestCacheKeepsNoFailedBuild(t *testing.T) {
	c := cache{t.TempDir()}
	failure := errors.New("failure")
	for range 2 {
		_, err := c.get("key", func(output string) error {
			return errors.Join(os.WriteFile(output, []byte("half"), 0o600), failure)
		})
		if !errors.Is(err, failure) {
			t.Errorf("got %v", err)
		}
	}
}

func TestKeyCoversSourceHeadersAndFlags(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "sources")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	seen := map[string]bool{}
	wantNewKey := func(change string, flags ...string) {
		key, err := GCC.recipeFor(t, filepath.Join(dir, "a.c"), flags).key()
		if err != nil || seen[key] {
			t.Errorf("%s: got the key %q, %v", change, key, err)
		}
		seen[key] = true
	}
	for _, file := range []string{"a.c", "near.h", "../far.h"} {
		for _, content := range []string{"one", "two"} {
			if err := os.WriteFile(filepath.Join(dir, file), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
			wantNewKey(file)
		}
	}
	wantNewKey("a flag", "-O2")
}

func TestCallerCannotSpoilABuild(t *testing.T) {
	build := func() (string, []byte) {
		path := Build(t, "shapes/plain_hammer.c", "-O2")
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return path, content
	}
	path, first := build()
	if err := os.Truncate(path, 1); err != nil {
		t.Fatal(err)
	}
	if _, second := build(); !bytes.Equal(first, second) {
		t.Error("the second copy differs from the first")
	}
}
