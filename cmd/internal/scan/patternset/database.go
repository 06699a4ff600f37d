package patternset

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"syscall"

	"github.com/pinspot/pinspot/cmd/internal/atomicfile"
	"github.com/pinspot/pinspot/match"
)

// A database is a header, the tables of the set, and the matcher as it saves itself, with its own
// version and checksum, unless there are no entries. Numbers are little-endian.
const (
	magic   = "PINSPOT\x00"
	version = 2
)

type header struct {
	Magic      [len(magic)]byte
	Version    uint32
	Checksum   uint32 // CRC-32C of the tables
	TablesSize uint64
}

var (
	errNotDatabase = errors.New("not a pattern database: make one with 'pinspot compile'")
	errCorrupt     = errors.New("the database is corrupt or truncated: compile it again")
)

func checksum(data []byte) uint32 { return crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)) }

// Write writes the set as a database.
func (s *Set) Write(w io.Writer) error {
	if s.Len() == 0 {
		return ErrNoPatterns
	}
	tables := s.encodeTables()
	h := header{[len(magic)]byte([]byte(magic)), version, checksum(tables), uint64(len(tables))}
	if err := binary.Write(w, binary.LittleEndian, h); err != nil {
		return err
	}
	if _, err := w.Write(tables); err != nil || s.matcher == nil {
		return err
	}
	_, err := s.matcher.WriteTo(w)
	return err
}

// Read reads a database, which must be all of r.
func Read(r io.Reader) (*Set, error) {
	var h header
	var start [64]byte
	n, err := io.ReadFull(r, start[:binary.Size(h)])
	switch {
	case err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF):
		return nil, err
	case !bytes.HasPrefix(start[:n], []byte(magic)):
		return nil, errNotDatabase
	}
	if _, err := binary.Decode(start[:n], binary.LittleEndian, &h); err != nil {
		return nil, errCorrupt
	}
	if h.Version == 0 || h.Version > version {
		return nil, fmt.Errorf("the database has version %d, and this release reads up to version %d: it is newer, or corrupt", h.Version, version)
	}
	tables, err := io.ReadAll(io.LimitReader(r, int64(h.TablesSize)))
	if err != nil {
		return nil, err
	}
	if uint64(len(tables)) != h.TablesSize || checksum(tables) != h.Checksum {
		return nil, errCorrupt
	}
	matcher, err := readMatcher(bufio.NewReader(r))
	if err != nil {
		return nil, err
	}
	set := &Set{matcher: matcher}
	switch {
	case h.Version == 1 && matcher != nil:
		return fromVersion1(tables, matcher)
	case h.Version == 1 || !set.decodeTables(tables):
		return nil, errCorrupt
	}
	return set, nil
}

// readMatcher returns nil if r is at its end.
func readMatcher(r *bufio.Reader) (*match.Matcher, error) {
	_, err := r.Peek(1)
	if errors.Is(err, io.EOF) {
		return nil, nil
	}
	matcher, err := match.Read(r)
	if err != nil && !errors.Is(err, match.ErrCorrupt) {
		return nil, err
	}
	extra, _ := r.Peek(1)
	if err != nil || len(extra) > 0 {
		return nil, errCorrupt
	}
	return matcher, nil
}

// Open reads the named database.
func Open(name string) (*Set, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	set, err := Read(bufio.NewReader(file))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return set, nil
}

// Save writes the set to the named file, atomically: a scan that starts meanwhile, or after a
// crash, finds the old database or the new one.
func (s *Set) Save(name string) error {
	if target, err := filepath.EvalSymlinks(name); err == nil {
		name = target
	}
	mode := os.FileMode(0o666)
	if old, err := os.Stat(name); err == nil && !old.Mode().IsRegular() {
		return s.writeInto(name) // a device or a pipe must not be replaced
	} else if err == nil {
		mode = old.Mode().Perm()
	}
	err := atomicfile.Replace(name, mode, s.Write)
	if err == nil {
		return nil
	}
	if cause, ok := errors.AsType[syscall.Errno](err); ok { // without the draft's name
		err = cause
	}
	return fmt.Errorf("cannot write %s: %w", name, err)
}

func (s *Set) writeInto(name string) error {
	file, err := os.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(s.Write(file), file.Close())
}
