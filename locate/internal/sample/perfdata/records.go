package perfdata

import (
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/pinspot/pinspot/locate/internal/sample/perf"
)

// The kinds of record that perf adds to the kernel's.
const (
	kindAttr        perf.Kind = 64
	kindTracingData perf.Kind = 66
	kindBuildID     perf.Kind = 67
	kindRoundEnd    perf.Kind = 68
	kindAuxTrace    perf.Kind = 71
	kindFeature     perf.Kind = 80
	kindCompressed  perf.Kind = 81
	kindCompressed2 perf.Kind = 83
)

// maxHeld bounds the records that wait to be sorted, in a file that marks no rounds.
const maxHeld = 256 << 20

// A reading is the state of one pass over the records.
type reading struct {
	*File
	visit func(*perf.Record) error

	sorter           perf.Sorter
	latest, previous uint64                    // the last times of this round and of the one before
	totals           map[int]map[uint64]uint64 // of group reads, by thread and event id
	damaged          int
	firstDamage      error
}

// Read visits each record in order of time, until visit returns an error.
func (f *File) Read(visit func(*perf.Record) error) error {
	r := &reading{File: f, visit: visit, totals: map[int]map[uint64]uint64{}}
	in := &stream{source: f.data, offset: f.start}
	defer in.close()
	for {
		header, body, err := in.next()
		if err != nil {
			if err := r.noteEnd(in, err); err != nil {
				return err
			}
			return r.release(math.MaxUint64)
		}
		if err := r.take(header, body); err != nil {
			r.damaged++
			if r.firstDamage == nil {
				r.firstDamage = fmt.Errorf("at byte %d, %w", in.recordAt, err)
			}
		}
		// A record of one round may precede those of the round before, but of no earlier one.
		if header.Kind == kindRoundEnd || r.sorter.Size() > maxHeld {
			until := r.previous
			if r.previous = r.latest; header.Kind != kindRoundEnd {
				until = r.latest
			}
			if err := r.release(until); err != nil {
				return err
			}
		}
	}
}

func (r *reading) noteEnd(in *stream, err error) error {
	switch {
	case errors.Is(err, io.EOF) && in.offset >= r.end:
	case isEnd(err):
		r.Partial = fmt.Sprintf("the recording is truncated at byte %d", in.offset)
		if r.end > 0 {
			r.Partial += fmt.Sprintf(", and its samples should reach byte %d", r.end)
		}
	case errors.Is(err, errDamaged):
		r.Partial = fmt.Sprintf("at byte %d, %v", in.recordAt, err)
	default:
		return err
	}
	if len(r.Attrs) == 0 {
		return errTruncatedHeader
	}
	if r.Partial != "" {
		r.Warnings = append(r.Warnings, r.Partial+": the report covers what comes before")
	}
	if r.damaged > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("damaged records were skipped, %d in all: %v", r.damaged, r.firstDamage))
	}
	return nil
}

func (r *reading) take(header perf.Header, body []byte) error {
	in := &perf.Cursor{Data: body}
	var ok bool
	switch header.Kind {
	case kindAttr:
		attr := in.Take(uint64(perf.DecodeAttr(body).Size))
		if ok = len(attr) > 0 && len(r.Attrs) < maxEvents; ok {
			r.identify(r.Declare(perf.DecodeAttr(attr)), in.Data)
		}
	case kindBuildID:
		ok = r.readBuildID(header, body)
	case kindFeature:
		feature := in.Uint64()
		ok = r.readFeature(feature, in.Data)
	default:
		record, err := r.Parse(header, body)
		if record != nil {
			r.latest = max(r.latest, record.Time)
			r.sorter.Add(record)
		}
		return err
	}
	if !ok {
		return errors.New("a description of the recording is malformed")
	}
	return nil
}

func (r *reading) release(until uint64) error {
	for _, record := range r.sorter.Release(until) {
		for _, each := range r.ofEachEvent(record) {
			if err := r.visit(each); err != nil {
				return err
			}
		}
	}
	return nil
}

// ofEachEvent turns a sample that read its whole group (-e '{a,b}:S') into one for each event that
// has advanced, as perf script does.
func (r *reading) ofEachEvent(record *perf.Record) (records []*perf.Record) {
	if record.Kind == perf.KindFork { // its id may be that of an earlier thread
		delete(r.totals, record.TID)
	}
	if record.Sample == nil || len(record.Sample.Readings) == 0 {
		return []*perf.Record{record}
	}
	for _, member := range record.Sample.Readings {
		event, known := r.EventOf(member.ID)
		if !known {
			return []*perf.Record{record}
		}
		totals := r.totalsOf(event, record.TID)
		before := totals[member.ID]
		if member.Value > before {
			one, sample := *record, *record.Sample
			one.Event, one.Sample, sample.Period = event, &sample, member.Value-before
			records = append(records, &one)
		}
		totals[member.ID] = member.Value
	}
	return records
}

// totalsOf returns the last readings that concern a thread. Each thread has its own copy of an inherited
// event, and reads only that, under the id of the original.
func (r *reading) totalsOf(event, tid int) map[uint64]uint64 {
	const everyThread = math.MinInt
	if r.Attrs[event].Flags&perf.Inherit == 0 {
		tid = everyThread
	}
	if r.totals[tid] == nil {
		r.totals[tid] = map[uint64]uint64{}
	}
	return r.totals[tid]
}
