package engine

import (
	"errors"
	"fmt"
	"io"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/eve"
	"github.com/pinspot/pinspot/ids/internal/filestore"
)

// StoreCounts say what became of the files that were to be stored.
type StoreCounts struct {
	Stored    uint64
	Partial   uint64 // of those, the ones that are cut short or have a hole
	OverQuota uint64
	Homeless  uint64 // for want of a folder
	Unjoined  uint64 // ranges that were forgotten before their file was whole
}

func (c *StoreCounts) add(more *StoreCounts) {
	c.Stored += more.Stored
	c.Partial += more.Partial
	c.OverQuota += more.OverQuota
	c.Homeless += more.Homeless
	c.Unjoined += more.Unjoined
}

// store is the merger's, so that the files that fit the quota do not depend on the workers.
func (m *merger) store(f *carriedFile, counts *StoreCounts) {
	info := f.record.FileInfo
	switch err := m.options.FileFolder.Keep(f.draft, info.SHA256); {
	case errors.Is(err, filestore.ErrQuota):
		counts.OverQuota++
	case err != nil:
		m.fail(fmt.Errorf("cannot store a file: %w", err))
	default:
		info.Stored = true
		counts.Stored++
		if info.State != eve.Closed {
			counts.Partial++
		}
	}
	whole := m.join(f, counts)
	if m.options.LogFiles {
		m.deliver(f.record)
	}
	if whole != nil {
		m.store(whole, counts)
	}
}

// join returns the file that a range completes, or nil.
func (m *merger) join(f *carriedFile, counts *StoreCounts) *carriedFile {
	info := *f.record.FileInfo
	if info.Start == nil || !info.Stored || info.Gaps || info.Size >= f.total {
		return nil
	}
	whole := filestore.Whole{Name: f.record.Subject(), Size: f.total}
	cover := m.ranges.Add(whole, filestore.Range{Start: int64(*info.Start), Size: info.Size, SHA256: info.SHA256})
	counts.Unjoined += m.ranges.Dropped
	m.ranges.Dropped = 0
	if cover == nil {
		return nil
	}
	folder := m.options.FileFolder
	draft := folder.NewDraft()
	digester := app.NewDigester(app.Algorithms{app.MD5: info.MD5 != "", app.SHA1: info.SHA1 != "", app.SHA256: true})
	if err := folder.Join(io.MultiWriter(draft, &digester), f.total, cover); err != nil { // a user has taken a range away
		draft.Discard()
		counts.Unjoined += uint64(len(cover))
		return nil
	}
	info.SetDigests(digester.Sums())
	info.Size, info.State, info.Stored = f.total, eve.Closed, false
	info.Start, info.End = nil, nil
	record := *f.record
	record.FileInfo = &info
	record.SetPorts(record.Tuple.SrcPort, record.Tuple.DstPort)
	return &carriedFile{record: &record, draft: draft}
}
