package search

import (
	"bytes"
	"context"
	"io"
	"iter"
	"sync"

	"github.com/pinspot/pinspot/cmd/internal/ahead"
	"github.com/pinspot/pinspot/cmd/internal/hunt/archive"
	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
	"github.com/pinspot/pinspot/internal/input"
)

// An engine spreads a large file over a shard's threads, but not a small one. So small files are searched
// side by side, before their turn. One that gives too many records, or anything else, waits for its turn.

// maxHeldRecords is the bytes of one batch.
const maxHeldRecords = 1 << 20

// A room holds most batches, whose last file may start just short of batchBytes.
type room [2 * batchBytes]byte

var rooms = sync.Pool{New: func() any { return new(room) }}

// A loadedBatch has a load for each of its files.
type loadedBatch struct {
	files []folder.File
	loads []archive.Preloaded
	room  *room
}

// prepared yields files in their order, each either searched or with what opens it.
func (r *shardRun) prepared(ctx context.Context, files []folder.File) iter.Seq2[folder.File, archive.Opener] {
	load := func(files []folder.File) loadedBatch {
		room := rooms.Get().(*room)
		return loadedBatch{files, r.archives.PreloadAll(ctx, files, room[:]), room}
	}
	loaded := func(yield func(loadedBatch) bool) {
		for _, batch := range ahead.Map(divide(files, bytesToPreload), batchesAhead, load) {
			if !yield(batch) {
				return
			}
		}
	}
	search := func(batch loadedBatch) (isRoomFree bool) { return r.searchEarly(ctx, batch) }
	return func(yield func(folder.File, archive.Opener) bool) {
		for batch, isRoomFree := range ahead.MapOn(r.threads, loaded, batchesAhead, search) {
			if isRoomFree { // any other may be in use for long, by an engine that reads ahead
				rooms.Put(batch.room)
			}
			for i, file := range batch.files {
				if !yield(file, batch.loads[i].Open) {
					return
				}
			}
		}
	}
}

func bytesToPreload(file folder.File) int64 {
	switch {
	case file.IsSearched:
		return 0
	case archive.IsSmall(file):
		return file.Size
	}
	return batchBytes // which ends its batch, so that downloads run side by side
}

// searchEarly reports whether it has searched all that is in the batch's room. It leaves captures alone:
// the detector warns as it goes, and would do so twice.
func (r *shardRun) searchEarly(ctx context.Context, batch loadedBatch) (isRoomFree bool) {
	visit := keepRecords(maxHeldRecords, func(file folder.File, content []byte, out io.Writer) bool {
		return r.manifest.Kind == folder.Scan && r.givesOnlyRecords(ctx, file, content, out)
	})
	isRoomFree = true
	for i, load := range batch.loads {
		if load.IsVerified {
			visit(&batch.files[i], load.Text)
			isRoomFree = isRoomFree && batch.files[i].IsSearched
		}
	}
	return isRoomFree
}

func (r *shardRun) givesOnlyRecords(ctx context.Context, file folder.File, content []byte, out io.Writer) bool {
	isSearched, err := r.engine.searchText(ctx, file.Path, content, out)
	if isSearched {
		return err == nil
	}
	m := &meter{position: r.Position} // since a small file may hold much
	source := m.around(io.NewSectionReader(bytes.NewReader(content), 0, file.Size))
	var unread input.Ledger
	found, err := r.engine.searchFile(ctx, file, source, out, &unread)
	return err == nil && found.failures == nil && unread.Tallies() == nil
}
