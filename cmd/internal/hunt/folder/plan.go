package folder

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"

	"github.com/pinspot/pinspot/cmd/internal/hunt/storage"
	"github.com/pinspot/pinspot/internal/input"
)

const (
	planName   = "plan.json"
	offsetSize = 8
)

// Shard is a unit of work: some whole files, or a range of one.
type Shard struct {
	Files []File `json:"files"`
	Range *Range `json:"range,omitempty"`
}

// File is a file of the archive, as it was listed.
type File struct {
	Path    Path   `json:"path"`
	Size    int64  `json:"size"`
	Version string `json:"version,omitempty"` // its ETag or mtime; in version 1, only of a file in ranges
	Error   string `json:"error,omitempty"`   // why it could not be listed

	// The rest is of a file on disk.
	Inode    uint64   `json:"inode,omitempty"`
	Changed  int64    `json:"ctime,omitempty"`
	Checksum Checksum `json:"checksum,omitzero"` // of the part that its shard has
}

// Checksum tells a file that was appended to from one that was rewritten.
type Checksum struct {
	Of     Coverage `json:"of"`
	CRC32C uint32   `json:"crc32c"`
}

// Coverage is the bytes that go into a Checksum. If it is empty, there is no checksum.
type Coverage string

// The coverages.
const (
	AllBytes Coverage = "all"
	Samples  Coverage = "samples"
)

// Part returns the bytes of one of its files that a shard has.
func (s Shard) Part(file File) Range {
	if s.Range != nil {
		return *s.Range
	}
	return Range{0, file.Size}
}

// Range owns the matches whose last byte lies from Start up to End.
type Range struct {
	Start int64 `json:"start"`
	End   int64 `json:"end"`
}

// Amount counts a file in ranges with the last of them.
func (s Shard) Amount() Amount {
	amount := Amount{Shards: 1}
	for _, file := range s.Files {
		part := s.Part(file)
		amount.Bytes += part.End - part.Start
		if part.End == file.Size {
			amount.Files++
		}
	}
	return amount
}

func (s Shard) validate() error {
	if r := s.Range; len(s.Files) == 0 || r != nil && (len(s.Files) != 1 || r.Start < 0 || r.Start >= r.End || r.End > s.Files[0].Size) {
		return errors.New("a shard is damaged")
	}
	return nil
}

// Plan names the list of a hunt's shards. That has a line of JSON for each, and an index of the
// offsets between them, so a worker reads one shard of millions with two small requests.
type Plan struct {
	Name string `json:"name"`
	Amount
}

func (p Plan) listName() string  { return "plan/" + p.Name + ".jsonl" }
func (p Plan) indexName() string { return "plan/" + p.Name + ".index" }

// WritePlan stores shards as the hunt's plan, and returns the plan that holds. That is another if
// an earlier attempt got there first: two listings may differ, and all results must be of one.
// It stores anchors too, and passedOver once shards has ended.
func (f *Folder) WritePlan(ctx context.Context, anchors []Anchor, passedOver *input.Ledger, shards iter.Seq2[Shard, error]) (Plan, error) {
	plan := Plan{Name: rand.Text()}
	list, err := f.newDraft(plan.listName())
	if err != nil {
		return Plan{}, err
	}
	defer list.discard()
	index, err := f.newDraft(plan.indexName())
	if err != nil {
		return Plan{}, err
	}
	defer index.discard()

	var offset uint64
	for shard, err := range shards {
		if err != nil {
			return Plan{}, err
		}
		line, err := json.Marshal(shard)
		if err == nil {
			_, err = list.Write(append(line, '\n'))
		}
		if err := errors.Join(err, binary.Write(index, binary.LittleEndian, offset)); err != nil {
			return Plan{}, err
		}
		offset += uint64(len(line)) + 1
		plan.add(shard.Amount())
	}
	if err := binary.Write(index, binary.LittleEndian, offset); err != nil {
		return Plan{}, err
	}
	for _, part := range []*draft{list, index} {
		if err := part.commit(ctx); err != nil {
			return Plan{}, err
		}
	}
	if err := f.writeOmissions(ctx, plan, passedOver); err != nil {
		return Plan{}, err
	}
	if err := f.putJSON(ctx, plan.anchorsName(), anchors, f.Storage.Put); err != nil {
		return Plan{}, err
	}
	err = f.putJSON(ctx, planName, plan, f.Storage.PutNew)
	if errors.Is(err, fs.ErrExist) {
		return f.Plan(ctx)
	}
	return plan, err
}

// Plan fails with fs.ErrNotExist until the archive has been listed.
func (f *Folder) Plan(ctx context.Context) (plan Plan, err error) {
	err = f.getJSON(ctx, planName, &plan)
	return plan, err
}

// Shard reads one shard of a plan.
func (f *Folder) Shard(ctx context.Context, plan Plan, number int) (shard Shard, err error) {
	read := func(name string, from, to int64) ([]byte, error) {
		return f.Storage.ReadRange(ctx, storage.Object{Location: f.locate(name)}, from, to)
	}
	var offsets [2]int64
	data, err := read(plan.indexName(), int64(number)*offsetSize, int64(number+len(offsets))*offsetSize)
	if err == nil {
		_, err = binary.Decode(data, binary.LittleEndian, &offsets)
	}
	if err != nil {
		return shard, f.fault(plan.indexName(), err)
	}
	data, err = read(plan.listName(), offsets[0], offsets[1])
	if err == nil {
		err = json.Unmarshal(data, &shard)
	}
	if err == nil {
		err = shard.validate()
	}
	return shard, f.fault(plan.listName(), err)
}

type numberedShard struct {
	number int
	Shard
}

// eachShard calls visit with the shards of a plan, in order. It reads the list from a local copy,
// since a server would hang up on a reader who takes hours.
func (f *Folder) eachShard(ctx context.Context, plan Plan, visit func(iter.Seq[numberedShard]) error) error {
	local, err := f.newDraft(plan.listName())
	if err != nil {
		return err
	}
	defer local.discard()
	var size int64
	err = f.get(ctx, plan.listName(), func(r io.Reader) (err error) {
		size, err = io.Copy(local.file, r)
		return err
	})
	if err != nil {
		return err
	}
	var damage error
	err = visit(func(yield func(numberedShard) bool) {
		decoder := json.NewDecoder(io.NewSectionReader(local.file, 0, size))
		for number := range plan.Shards {
			var shard Shard
			damage = decoder.Decode(&shard)
			if damage == nil {
				damage = shard.validate()
			}
			if damage != nil {
				damage = f.fault(plan.listName(), fmt.Errorf("line %d: %w", number+1, damage))
				return
			}
			if !yield(numberedShard{number, shard}) {
				return
			}
		}
	})
	return cmp.Or(err, damage)
}
