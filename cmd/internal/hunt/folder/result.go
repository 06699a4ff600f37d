package folder

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// Summary is the last line of a shard's result, after its records.
type Summary struct {
	// LineFeeds is how many a range holds. Its records count lines from its own start.
	LineFeeds int64     `json:"line_feeds,omitempty"`
	Failures  []Failure `json:"failures,omitempty"`
	// PassedOver are the files that ids does not take for captures.
	PassedOver []Path `json:"passed_over,omitempty"`
	// BlindSpots are what ids could not inspect within the others.
	BlindSpots Counts `json:"blind_spots,omitempty"`
	// Unread is what a scan has left out within its files, such as the members of archives.
	Unread Omissions `json:"unread,omitempty"`
	Hints
}

// Hints say that a scan with other flags could have found more.
type Hints struct {
	UncomparedHashes bool `json:"uncompared_hashes,omitempty"` // some indicators could be the hashes of files
	UnreadBase64     bool `json:"unread_base64,omitempty"`
	MissedByCRLF     bool `json:"missed_by_crlf,omitempty"` // a whole line matched but for its CR
}

// Add takes in those of other.
func (h *Hints) Add(other Hints) {
	h.UncomparedHashes = h.UncomparedHashes || other.UncomparedHashes
	h.UnreadBase64 = h.UnreadBase64 || other.UnreadBase64
	h.MissedByCRLF = h.MissedByCRLF || other.MissedByCRLF
}

// Counts are numbers by name.
type Counts map[string]uint64

// Add counts other in, and keeps no zeros.
func (c *Counts) Add(other Counts) {
	for name, n := range other {
		if *c == nil {
			*c = Counts{}
		}
		if n > 0 {
			(*c)[name] += n
		}
	}
}

type summaryLine struct {
	Summary Summary `json:"shard_summary"`
}

// summaryOpening is how no record starts.
const summaryOpening = `{"shard_summary":`

func resultName(shard int) string { return fmt.Sprintf("results/%08d.jsonl.zst", shard) }

// A compressor takes megabytes, and most results are a few lines.
var compressors = sync.Pool{New: func() any {
	w, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1)) // the options are valid
	return w
}}

// Result takes the records of one shard, a line of JSON each. None is visible before Commit.
type Result struct {
	draft      *draft
	compressor *zstd.Encoder
	records    int64
	err        error
}

// NewResult starts a shard's result, which must be closed.
func (f *Folder) NewResult(shard int) (*Result, error) {
	draft, err := f.newDraft(resultName(shard))
	if err != nil {
		return nil, err
	}
	compressor := compressors.Get().(*zstd.Encoder)
	compressor.Reset(draft)
	return &Result{draft: draft, compressor: compressor}, nil
}

func (r *Result) Write(records []byte) (n int, err error) {
	if r.err == nil {
		n, r.err = r.compressor.Write(records)
		r.records += int64(bytes.Count(records, []byte{'\n'}))
	}
	return n, r.err
}

// Records returns how many have been written.
func (r *Result) Records() int64 { return r.records }

// Err returns the first error of a Write.
func (r *Result) Err() error { return r.err }

// Commit stores the result, in place of any that another attempt at the shard has stored.
func (r *Result) Commit(ctx context.Context, summary Summary) error {
	if err := json.NewEncoder(r).Encode(summaryLine{summary}); err != nil {
		return err
	}
	if err := r.compressor.Close(); err != nil {
		return err
	}
	return r.draft.commit(ctx)
}

// Close drops what was not committed.
func (r *Result) Close() {
	compressors.Put(r.compressor)
	r.draft.discard()
}
