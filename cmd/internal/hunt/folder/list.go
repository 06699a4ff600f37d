package folder

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"

	"github.com/pinspot/pinspot/cmd/internal/hunt/storage"
)

// The shards of a part lie one after another in its list. Its index has the offsets that bound them,
// so a worker reads one shard of millions with two small requests.
const offsetSize = 8

func indexName(p part) string { return "plan/" + p.Name + ".index" }

func (f *Folder) listName(p part) string {
	if f.HasParts() {
		return "plan/" + p.Name + ".shards"
	}
	return "plan/" + p.Name + ".jsonl"
}

func (f *Folder) encodeShard(shard Shard) ([]byte, error) {
	if f.HasParts() {
		return pack(shard), nil
	}
	line, err := json.Marshal(shard)
	return append(line, '\n'), err
}

func (f *Folder) decodeShard(data []byte) (shard Shard, err error) {
	if f.HasParts() {
		shard, err = unpack(data)
	} else {
		err = json.Unmarshal(data, &shard)
	}
	if err != nil {
		return shard, err
	}
	return shard, shard.validate()
}

// A rangeReader returns the bytes of an object from one offset up to another, or fewer at its end.
type rangeReader func(from, to int64) ([]byte, error)

// readShard counts from the first shard of the part.
func (f *Folder) readShard(p part, number int, index, list rangeReader) (shard Shard, err error) {
	var offsets [2]int64
	data, err := index(int64(number)*offsetSize, int64(number+len(offsets))*offsetSize)
	if err == nil {
		_, err = binary.Decode(data, binary.LittleEndian, &offsets)
	}
	if err != nil {
		return shard, f.fault(indexName(p), err)
	}
	data, err = list(offsets[0], offsets[1])
	if err == nil {
		shard, err = f.decodeShard(data)
	}
	if err != nil {
		return shard, f.fault(f.listName(p), fmt.Errorf("entry %d: %w", number+1, err))
	}
	return shard, nil
}

// Shard reads one shard of the plan.
func (f *Folder) Shard(ctx context.Context, number int) (Shard, error) {
	l, err := f.listingUpTo(ctx, number)
	if err != nil {
		return Shard{}, err
	}
	stored := func(name string) rangeReader {
		return func(from, to int64) ([]byte, error) {
			return f.Storage.ReadRange(ctx, storage.Object{Location: f.locate(name)}, from, to)
		}
	}
	rest := number
	for _, p := range l.parts {
		if rest < p.Shards {
			return f.readShard(p, rest, stored(indexName(p)), stored(f.listName(p)))
		}
		rest -= p.Shards
	}
	return Shard{}, fmt.Errorf("%s: the plan has no shard %d", f.Location, number)
}

// NumberedShard is a shard with its place in the plan.
type NumberedShard struct {
	Number int
	Shard
}

// EachShard passes the shards to visit in order, until that returns false.
func (l *Listing) EachShard(ctx context.Context, visit func(NumberedShard) bool) error {
	first := 0
	for _, p := range l.parts {
		goesOn, err := l.folder.eachShardOf(ctx, p, first, visit)
		if !goesOn {
			return err
		}
		first += p.Shards
	}
	return nil
}

// eachShardOf reads local copies, since a server would hang up on a reader who takes hours.
func (f *Folder) eachShardOf(ctx context.Context, p part, first int, visit func(NumberedShard) bool) (goesOn bool, err error) {
	index, err := f.fetch(ctx, indexName(p))
	if err != nil {
		return false, err
	}
	defer index.discard()
	list, err := f.fetch(ctx, f.listName(p))
	if err != nil {
		return false, err
	}
	defer list.discard()
	for number := range p.Shards {
		shard, err := f.readShard(p, number, index.readRange, list.readRange)
		if err != nil || !visit(NumberedShard{first + number, shard}) {
			return false, err
		}
	}
	return true, nil
}

// fetch returns a draft that is a copy of an object.
func (f *Folder) fetch(ctx context.Context, name string) (*draft, error) {
	local, err := f.newDraft(name)
	if err != nil {
		return nil, err
	}
	err = f.get(ctx, name, func(r io.Reader) error {
		_, err := io.Copy(local.file, r)
		return err
	})
	if err != nil {
		local.discard()
		return nil, err
	}
	return local, nil
}
