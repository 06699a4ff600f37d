package model_test

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/specimen"
	"github.com/pinspot/pinspot/locate/internal/judge/findings"
	"github.com/pinspot/pinspot/locate/internal/process/cache"
	"github.com/pinspot/pinspot/locate/internal/process/layout"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/trace/model"
	"github.com/pinspot/pinspot/locate/internal/trace/record"
	"github.com/pinspot/pinspot/locate/internal/trace/tracer"
)

var smallCache = cache.Geometry{{Size: 4 << 10, Ways: 4}, {Size: 16 << 10, Ways: 4}, {Size: 96 << 10, Ways: 8}}

// keepTrace returns a copy of the whole trace of a command.
func keepTrace(t *testing.T, config tracer.Config) (kept []record.Batch, run profile.Run) {
	t.Helper()
	t.Cleanup(func() { _ = config.Files.Close() })
	batches := make(chan record.Batch)
	config.Batches = batches
	var err error
	go func() {
		defer close(batches)
		run, err = tracer.Run(t.Context(), config)
	}()
	for batch := range batches {
		batch.Records = slices.Clone(batch.Records)
		if batch.Release != nil {
			batch.Release()
			batch.Release = nil
		}
		kept = append(kept, batch)
	}
	if err != nil || run.Exit.Status != 0 {
		t.Fatalf("got %+v, %v", run.Exit, err)
	}
	return kept, run
}

func read(batches []record.Batch, run profile.Run, files *layout.Files, config model.Config) *profile.Profile {
	for _, batch := range batches {
		for _, block := range batch.Table.Blocks {
			for i := range block.Ops {
				block.Ops[i].Memo = 0
			}
		}
	}
	m := model.New(config)
	for _, batch := range batches {
		m.Read(batch)
	}
	return m.Profile(run, files)
}

func TestShortCutsChangeNothing(t *testing.T) {
	for _, source := range []string{"structure/loops.c", "attacks/flush_flush.c", "hardships/operands.c", "hardships/faults.c"} {
		t.Run(source, func(t *testing.T) {
			t.Parallel()
			files := &layout.Files{}
			batches, run := keepTrace(t, tracer.Config{Command: []string{specimen.Build(t, source, "-g", "-O1")}, Files: files})
			fast := findings.Draw(read(batches, run, files, model.Config{Geometry: smallCache}))
			plain := findings.Draw(read(batches, run, files, model.Config{Geometry: smallCache, NoShortCuts: true}))
			if !reflect.DeepEqual(fast, plain) || fast.Cache.Misses.Value == 0 {
				t.Errorf("with short cuts %+v, and without %+v", fast.Cache, plain.Cache)
			}
		})
	}
}

func TestRunningOutOfCodeSpaceChangesNothing(t *testing.T) {
	const source = "hardships/family.c"
	program, files := specimen.Build(t, source, "-g", "-O2"), &layout.Files{}
	batches, run := keepTrace(t, tracer.Config{Command: []string{program}, Files: files, CodeSize: 200 << 10})
	if !slices.ContainsFunc(batches, func(b record.Batch) bool { return b.Table.First > 0 }) {
		t.Fatal("no code space was reused")
	}
	p := read(batches, run, files, model.Config{Geometry: smallCache})
	var counts []string
	p.Tree.Root.Walk(func(n *profile.Node) {
		if n.IsLoop() && n.Scope.Source()[0].Line == specimen.Line(t, source, "the loop") {
			counts = append(counts, fmt.Sprint(n.Entries, n.Iterations))
		}
	})
	if want := fmt.Sprint(100, 100*1000+99*100/2); p.Partial != "" || !slices.Equal(counts, []string{want}) {
		t.Errorf("the loop has %q, want %q; partial: %q", counts, want, p.Partial)
	}
}

// FuzzRead stands for a program that writes over its own trace.
func FuzzRead(f *testing.F) {
	var table record.Table
	for _, b := range []record.Block{
		{Ops: []record.Op{{Size: 8}, {Size: 8, Writes: true}}},
		{Ops: []record.Op{{Kind: record.Timer}, {Kind: record.Flush}}},
		{Ops: []record.Op{{Kind: record.Syscall}, {Size: 512}}},
		{Ops: []record.Op{{Size: 8}, {Size: 8}}, Ending: record.Calls},
		{Ops: []record.Op{{Size: 8}, {Size: 8}}, Ending: record.Returns},
		{Ops: []record.Op{{Size: 8}, {Kind: record.Operand}}, Ending: record.Leaps},
	} {
		b.Instructions = 2
		b.SetOps(b.Ops)
		table.Blocks = append(table.Blocks, &b)
	}
	f.Add([]byte{1, 9, 9, 0, 9, 200, 3, 1, 255, 5, 1, 2, 4, 1, 255, 2, 228, 7, 1, 9, 9, 6, 0, 0})
	f.Fuzz(func(t *testing.T, data []byte) {
		var words []uint64
		isWhole := len(data)%3 == 0
		for i, value := range data {
			if i%3 == 0 {
				words, isWhole = append(words, record.Header(uint64(value), 2)), isWhole && int(value) < len(table.Blocks)
			} else {
				words = append(words, uint64(int8(value))<<(value%16))
			}
		}
		batch := record.Batch{Thread: 1, Space: 1, Records: words, Table: table, Layout: &layout.Layout{}}
		p := read([]record.Batch{batch}, profile.Run{}, &layout.Files{}, model.Config{Geometry: smallCache})
		if isWhole != (p.Partial == "") || isWhole && p.Cache.Total.Instructions != uint64(len(data)/3*2) {
			t.Errorf("got %+v, partial: %q", p.Cache.Total, p.Partial)
		}
	})
}
