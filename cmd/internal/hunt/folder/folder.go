// Package folder is what a hunt stores. All of it outlives the hunt's history in Temporal.
//
//	hunt.json                the manifest, with the version of the whole format
//	query                    the patterns or the rules
//	plan/                    the shards, where the archives lay, and what the listing passed over
//	results/N.jsonl.zst      the records of shard N
//	outcome.json             how the hunt ended
//
// Each object is written atomically. docs/hunt.md describes them.
package folder

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"sync/atomic"

	"github.com/pinspot/pinspot/cmd/internal/hunt/storage"
)

const (
	manifestName = "hunt.json"
	queryName    = "query"
	outcomeName  = "outcome.json"
)

// Folder is one hunt's place in storage.
type Folder struct {
	Manifest
	Location string
	Storage  *storage.Storage

	knownParts atomic.Pointer[[]part] // of the plan, which never change once they are stored
}

// Create claims a location for a new hunt, and stores what it searches for.
func Create(ctx context.Context, s *storage.Storage, location string, manifest Manifest, query func(io.Writer) error) (*Folder, error) {
	manifest.Version = version
	f := &Folder{Manifest: manifest, Location: location, Storage: s}
	err := f.putJSON(ctx, manifestName, manifest, s.PutNew)
	if errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("%s holds another hunt: choose another --id", location)
	} else if err != nil {
		return nil, err
	}
	draft, err := f.newDraft(queryName)
	if err != nil {
		return nil, err
	}
	defer draft.discard()
	if err := query(draft); err != nil {
		return nil, err
	}
	return f, draft.commit(ctx)
}

// Open reads a hunt's manifest.
func Open(ctx context.Context, s *storage.Storage, location string) (*Folder, error) {
	f := &Folder{Location: strings.TrimSuffix(location, "/"), Storage: s}
	err := f.getJSON(ctx, manifestName, &f.Manifest)
	if f.Version > version {
		return nil, fmt.Errorf("%s: the hunt has version %d, and this release reads up to version %d", location, f.Version, version)
	} else if err != nil {
		return nil, err
	}
	if err := f.Validate(); err != nil {
		return nil, f.fault(manifestName, err)
	}
	return f, nil
}

// ReadQuery passes to read what Create stored.
func (f *Folder) ReadQuery(ctx context.Context, read func(io.Reader) error) error {
	return f.get(ctx, queryName, read)
}

// WriteOutcome records how the hunt ended.
func (f *Folder) WriteOutcome(ctx context.Context, outcome Progress) error {
	return f.putJSON(ctx, outcomeName, outcome, f.Storage.Put)
}

// Outcome fails with fs.ErrNotExist until the hunt has ended.
func (f *Folder) Outcome(ctx context.Context) (outcome Progress, err error) {
	err = f.getJSON(ctx, outcomeName, &outcome)
	return outcome, err
}

func (f *Folder) locate(name string) string { return f.Location + "/" + name }

func (f *Folder) fault(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", f.locate(name), err)
}

func (f *Folder) get(ctx context.Context, name string, read func(io.Reader) error) error {
	r, err := f.Storage.Open(ctx, storage.Object{Location: f.locate(name)})
	if err != nil {
		return f.fault(name, err)
	}
	defer r.Close() //nolint:errcheck // only read
	return f.fault(name, read(r))
}

func (f *Folder) getJSON(ctx context.Context, name string, value any) error {
	return f.get(ctx, name, func(r io.Reader) error { return json.NewDecoder(r).Decode(value) })
}

func (f *Folder) putJSON(ctx context.Context, name string, value any, put func(context.Context, string, *io.SectionReader) error) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	text = append(text, '\n')
	return f.fault(name, put(ctx, f.locate(name), io.NewSectionReader(bytes.NewReader(text), 0, int64(len(text)))))
}
