package sampling

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/sample/perf"
	"github.com/pinspot/pinspot/locate/internal/sample/perfdata"
	"github.com/pinspot/pinspot/locate/internal/sample/space"
	"github.com/pinspot/pinspot/locate/report"
)

// Recording says what to read.
type Recording struct {
	Name      string
	Data      io.Reader
	Root      string // a folder that holds the recorded machine's binaries, or ""
	Libraries bool
}

// Read returns the profile of a recording. Its files stay open until release is called.
func Read(ctx context.Context, recording Recording) (p *profile.Profile, release func() error, err error) {
	file, err := perfdata.Open(recording.Data)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", recording.Name, err)
	}
	source := &space.Recorded{Root: recording.Root, BuildIDs: file.BuildIDs}
	r := &reading{File: file, collector: newCollector(source, filepath.Base(recording.Name), recording.Libraries)}
	err = file.Read(func(record *perf.Record) error {
		r.take(record)
		return context.Cause(ctx)
	})
	if err != nil && ctx.Err() == nil {
		_ = source.Close() // they were only read
		return nil, nil, fmt.Errorf("%s: %w", recording.Name, err)
	}
	p = r.profile()
	if err != nil {
		p.Partial = err.Error()
	}
	p.Warnings = slices.Concat(file.Warnings, source.Warnings(), missingBinaries(p.Sampling.Objects), p.Warnings)
	return p, source.Close, nil
}

func missingBinaries(objects []report.HotObject) (warnings []string) {
	const maxNamed = 3
	var names []string
	for _, object := range objects {
		if !object.Analysed && strings.HasPrefix(object.Object, "/") {
			names = append(names, filepath.Base(object.Object))
		}
	}
	if len(names) > maxNamed {
		names = append(names[:maxNamed], "others")
	}
	if len(names) == 0 {
		return nil
	}
	const remedy = "--symfs names a folder that holds them"
	return []string{"no matching x86-64 binary was found for " + strings.Join(names, ", ") + ": " + remedy}
}

// A reading is the state of one call of Read.
type reading struct {
	*perfdata.File
	collector *collector

	roles       []perf.Role // by event
	tallies     []tally
	lost        map[perf.Kind]uint64
	first, last uint64 // the times of samples
}

func (r *reading) take(record *perf.Record) {
	r.learnEvents()
	r.tallies[record.Event].add(record)
	r.collector.add(record, r.roles[record.Event])
	r.lost[record.Kind] += record.Lost
	if record.Sample != nil {
		r.first, r.last = cmp.Or(r.first, record.Time), max(r.last, record.Time)
	}
}

// learnEvents gives each event its role. A recording with both pairs of cache events would count
// some misses twice, so there the generic pair stands for the cache.
func (r *reading) learnEvents() {
	if r.lost == nil {
		r.lost = map[perf.Kind]uint64{}
	}
	if len(r.roles) == len(r.Attrs) {
		return
	}
	usesLastLevel := !r.has(perf.CacheMisses) && r.has(perf.LastLevelMisses)
	for _, attr := range r.Attrs[len(r.roles):] {
		event := attr.Event()
		isLastLevel := event == perf.LastLevelLoads || event == perf.LastLevelMisses
		if event.Role >= perf.References && isLastLevel != usesLastLevel {
			event.Role = perf.Other
		}
		r.roles = append(r.roles, event.Role)
		r.tallies = append(r.tallies, tally{})
	}
}

func (r *reading) has(event perf.Event) bool {
	return slices.ContainsFunc(r.Attrs, func(attr perf.Attr) bool { return attr.Event() == event })
}

func (r *reading) profile() *profile.Profile {
	r.learnEvents()
	var events []report.Event
	var known profile.Figures
	for i := range r.Attrs {
		if attr := &r.Attrs[i]; attr.Event() != perf.Dummy {
			events = append(events, r.tallies[i].describe(cmp.Or(r.Names[i], attr.Event().Name), attr))
		}
		if r.tallies[i].samples > 0 {
			known |= figures[r.roles[i]]
		}
	}
	// At its end, a recent perf sums up in one kind of record what the kernel told in the other.
	p := r.collector.sampledProfile(events, max(r.lost[perf.KindLost], r.lost[perf.KindLostSamples]))
	p.Engine = report.EnginePerfData
	p.Command = r.Command
	p.Partial = r.Partial
	p.Duration = time.Duration(r.last - r.first)
	p.Sampling.CPU = strings.Join(strings.Fields(r.CPU), " ")
	p.Measured |= known
	if known&(profile.LastLevelMisses|profile.References) != 0 {
		p.Cache.Source, p.Cache.CountedLevel = profile.Hardware, perf.LastLevel
		if !r.has(perf.LastLevelMisses) || r.has(perf.CacheMisses) {
			p.Cache.CountedLevel = perf.CacheLevel(r.Vendor + " " + r.CPU + " " + r.Arch)
		}
	}
	if p.Cache.Source == profile.Hardware && known&profile.LastLevelMisses == 0 || known&profile.References == 0 {
		p.Blind = cmp.Or(p.Blind, "no loop was seen to probe the cache, and the recording has no miss rate")
	}
	return p
}
