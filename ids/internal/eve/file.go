package eve

import (
	"crypto/sha256"
	"encoding/hex"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/flow"
	"github.com/pinspot/pinspot/internal/safetext"
)

// A File is one that a transaction carried.
type File struct {
	Name   string   `json:"filename,omitempty"`
	SIDs   []uint32 `json:"sid,omitempty"` // of the rules that stored it
	Gaps   bool     `json:"gaps"`
	State  string   `json:"state"`
	MD5    string   `json:"md5,omitempty"`
	SHA1   string   `json:"sha1,omitempty"`
	SHA256 string   `json:"sha256,omitempty"`
	Stored bool     `json:"stored"`
	Size   int64    `json:"size"`
	Start  *uint64  `json:"start,omitempty"`
	End    *uint64  `json:"end,omitempty"`
	TxID   uint64   `json:"tx_id"`
}

// The states of a file.
const (
	Closed    = "CLOSED"
	truncated = "TRUNCATED"
	stillOpen = "UNKNOWN"
)

// NewFile describes a whole file.
func NewFile(name string, data []byte) File {
	sum := sha256.Sum256(data)
	return File{Name: safetext.String(name), State: Closed, Size: int64(len(data)), SHA256: hex.EncodeToString(sum[:])}
}

func describeFile(summary *app.FileSummary, tx *app.Transaction) File {
	f := File{Name: app.Text(summary.Name), Gaps: summary.Holed, State: truncated, Size: summary.Size, TxID: tx.ID}
	if summary.IsWhole() {
		f.State = Closed
	}
	f.SetDigests(summary.Digests)
	if summary.Range.High > 0 {
		f.Start, f.End = new(summary.Range.Low), new(summary.Range.High)
	}
	return f
}

// SetDigests replaces the hashes.
func (f *File) SetDigests(sums app.Digests) {
	f.MD5 = hex.EncodeToString(sums[app.MD5])
	f.SHA1 = hex.EncodeToString(sums[app.SHA1])
	f.SHA256 = hex.EncodeToString(sums[app.SHA256])
}

// NewFileInfo returns the record of a file that was sent in a direction.
func NewFileInfo(origin Origin, in *flow.Inspection, view *app.View, dir app.Direction, summary *app.FileSummary) *Record {
	t := in.Flow.Tuple
	if dir == app.ToClient {
		t = t.Reversed()
	}
	r := describe("fileinfo", origin, in, t)
	r.addContext(view, dir)
	r.TxID = nil
	r.FileInfo = new(describeFile(summary, view.Tx))
	return r
}

// filesIn returns those of a direction, as far as they have come.
func filesIn(view *app.View, dir app.Direction) (files []File) {
	const most = 64 // a mail may have thousands, and as many alerts
	for i := range view.Files[:min(len(view.Files), most)] {
		files = append(files, describeFile(&view.Files[i], view.Tx))
	}
	if len(files) > 0 {
		return files
	}
	for _, field := range view.Fields {
		last := len(files) - 1
		switch {
		case field.Direction != dir:
		case field.Buffer == app.FileName && len(files) < most:
			files = append(files, File{Name: app.Text(field.Data), State: stillOpen, TxID: view.Tx.ID})
		case field.Buffer == app.FileData && last >= 0:
			files[last].Size = max(files[last].Size, int64(len(field.Data)))
		}
	}
	return files
}
