package specimen

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"
)

// keptFor bounds the cache's size, and how long a program can outlive a change that its key does
// not cover, such as a new C library.
const keptFor = 24 * time.Hour

// cache is a folder of built programs, shared by all test binaries of one user.
type cache struct{ dir string }

var sharedCache = sync.OnceValues(func() (cache, error) {
	return openCache(filepath.Join(os.TempDir(), fmt.Sprint("pinspot-specimens-", os.Getuid())))
})

func openCache(root string) (cache, error) {
	if err := os.MkdirAll(root, 0o700); err != nil {
		return cache{}, err
	}
	// This fails on a folder that another user made, whose programs must not be run.
	if err := os.Chmod(root, 0o700); err != nil {
		return cache{}, err
	}
	// Each day has a folder, and yesterday's stays, so nothing goes that a running test uses.
	today := time.Now().Truncate(keptFor)
	c := cache{filepath.Join(root, today.Format(time.DateOnly))}
	yesterday := today.Add(-keptFor).Format(time.DateOnly)
	days, err := os.ReadDir(root)
	if err != nil {
		return cache{}, err
	}
	for _, day := range days {
		if day.Name() < yesterday {
			_ = os.RemoveAll(filepath.Join(root, day.Name())) // another test binary may be at it too
		}
	}
	return c, os.MkdirAll(c.dir, 0o700)
}

// get returns the program of a key. The first to ask has build write it, and the others wait.
func (c cache) get(key string, build func(output string) error) ([]byte, error) {
	entry := filepath.Join(c.dir, key)
	lock, err := os.Create(entry + ".lock")
	if err != nil {
		return nil, err
	}
	defer lock.Close() //nolint:errcheck // it is empty
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return nil, err
	}
	program, err := os.ReadFile(entry)
	if !errors.Is(err, fs.ErrNotExist) {
		return program, err
	}
	unfinished := entry + ".new.exe" // MinGW adds the extension if it is missing
	if err := build(unfinished); err != nil {
		return nil, err
	}
	if err := os.Rename(unfinished, entry); err != nil {
		return nil, err
	}
	return os.ReadFile(entry)
}

// keyOf hashes the words that describe a build, and the files that it reads.
func keyOf(words, files []string) (string, error) {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q", words)
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			return "", err
		}
		fmt.Fprintf(hash, "%q %q", file, content)
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}

// writeProgram writes an executable file. A process that was forked meanwhile would hold it open
// for writing, and running it would then fail with ETXTBSY.
func writeProgram(path string, content []byte) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(path, content, 0o755)
}
