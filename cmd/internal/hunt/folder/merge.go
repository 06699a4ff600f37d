package folder

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"strconv"

	"github.com/klauspost/compress/zstd"

	"github.com/pinspot/pinspot/cmd/internal/ahead"
	"github.com/pinspot/pinspot/cmd/internal/hunt/storage"
)

const resultsAhead = 32

// NotSearched is the Reason of a file whose shard has no result.
const NotSearched = "not searched"

var errDamagedResult = errors.New("the result is damaged")

// Merge writes the records of the listing's shards to out, as one search of the whole archive would have, and
// returns how many they are. It passes each shard's summary to note. The Failures there are all the
// files that the records do not cover to their ends, each once.
func (l *Listing) Merge(ctx context.Context, out io.Writer, note func(Summary)) (records int64, err error) {
	f := l.folder
	decompressor, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return 0, err
	}
	defer decompressor.Close()
	m := merger{out: bufio.NewWriter(out), note: note, decompressor: decompressor}
	var planErr error
	shards := func(yield func(NumberedShard) bool) { planErr = l.EachShard(ctx, yield) }
	preload := func(s NumberedShard) storage.Opener { return f.Storage.Preload(ctx, f.locate(resultName(s.Number))) }
	for shard, open := range ahead.Map(shards, resultsAhead, preload) {
		err = f.fault(resultName(shard.Number), m.addShard(shard.Shard, open))
		if err != nil {
			break
		}
	}
	return m.records, cmp.Or(m.out.Flush(), err, planErr)
}

type merger struct {
	out          *bufio.Writer
	note         func(Summary)
	decompressor *zstd.Decoder
	records      int64
	linesBefore  int64 // the range that comes next, or linesUnknown
	renumbered   []byte
}

// linesUnknown follows a range that was not searched to its end.
const linesUnknown = -1

func (m *merger) addShard(shard Shard, open storage.Opener) error {
	if shard.Range == nil || shard.Range.Start == 0 {
		m.linesBefore = 0
	}
	var summary Summary
	switch result, err := open(); {
	case errors.Is(err, fs.ErrNotExist):
		for _, file := range shard.Files {
			summary.Failures = append(summary.Failures, Failure{Path: file.Path, Reason: NotSearched})
		}
	case err != nil:
		return err
	default:
		defer result.Close() //nolint:errcheck // only read
		if summary, err = m.copyRecords(result); err != nil {
			return err
		}
	}
	if m.linesBefore != linesUnknown {
		m.linesBefore += summary.LineFeeds
	}
	if shard.Range != nil && len(summary.Failures) > 0 {
		if m.linesBefore == linesUnknown { // an earlier range has failed too
			summary.Failures = nil
		}
		m.linesBefore = linesUnknown
	}
	m.note(summary)
	return nil
}

func (m *merger) copyRecords(result io.Reader) (Summary, error) {
	if err := m.decompressor.Reset(result); err != nil {
		return Summary{}, err
	}
	lines := bufio.NewScanner(m.decompressor)
	lines.Buffer(nil, math.MaxInt32)
	for lines.Scan() && lines.Err() == nil {
		record := lines.Bytes()
		if bytes.HasPrefix(record, []byte(summaryOpening)) {
			var last summaryLine
			if json.Unmarshal(record, &last) != nil || lines.Scan() {
				break
			}
			return last.Summary, lines.Err()
		}
		if m.linesBefore != 0 {
			m.renumbered = renumber(m.renumbered[:0], record, m.linesBefore)
			record = m.renumbered
		}
		m.records++
		_, _ = m.out.Write(record) // the next call repeats an error
		if err := m.out.WriteByte('\n'); err != nil {
			return Summary{}, err
		}
	}
	if err := lines.Err(); err != nil {
		return Summary{}, fmt.Errorf("%w: %w", errDamagedResult, err)
	}
	return Summary{}, errDamagedResult
}

// renumber appends a record of a range to dst, with its line counted from the start of the file, or
// with no line if that is unknown. The key cannot be part of a string, where quotes are escaped.
func renumber(dst, record []byte, linesBefore int64) []byte {
	const key = `,"line":`
	before, rest, _ := bytes.Cut(record, []byte(key))
	after := bytes.TrimLeft(rest, "-0123456789")
	dst = append(dst, before...)
	if line, err := strconv.ParseInt(string(rest[:len(rest)-len(after)]), 10, 64); err == nil && linesBefore != linesUnknown {
		dst = strconv.AppendInt(append(dst, key...), line+linesBefore, 10)
	}
	return append(dst, after...)
}
