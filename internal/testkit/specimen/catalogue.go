package specimen

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"testing"
)

// Specimen is a program and the truth about it. A first argument sets its number of rounds.
type Specimen struct {
	Source  string
	Defines string // macros, separated by spaces

	// Kind is that of the first finding. A look-alike without one need only be no attack.
	Kind     string
	Function string // that holds the loop
	Target   string // the symbol that it watches or misses on, if there is one
	Pattern  string // of a hotspot, as the report words it
	Marker   string // the comment on the loop's line, if not "the loop"
}

// Attacks have the shape of an attack and none of its effect.
var Attacks = []Specimen{
	attack("flush_reload.c", "", "flush+reload"),
	attack("flush_reload.c", "USE_RDTSCP USE_CLFLUSHOPT LINES=1", "flush+reload"),
	attack("flush_reload.c", "USE_CLOCK IN_THREAD", "flush+reload"),
	attack("flush_reload.c", "IN_CHILD DILUTED LINES=2", "flush+reload"),
	{Source: "attacks/flush_reload_helpers.c", Kind: "flush+reload", Function: "probe"},
	{Source: "attacks/flush_reload_helpers.c", Defines: "USE_CLOCK", Kind: "flush+reload", Function: "probe"},
	attack("flush_reload_siblings.c", "USE_RDTSCP", "flush+reload"),
	attack("flush_reload_counter.c", "", "flush+reload"),
	{Source: "attacks/flush_reload.cpp", Kind: "flush+reload", Function: "channel::Receiver<std::chrono::_V2::steady_clock>::probe", Target: "channel::watched"},
	{Source: "attacks/go_flush_reload", Kind: "flush+reload", Function: "main.probe", Target: "main.watched"},
	attack("flush_flush.c", "", "flush+flush"),
	attack("flush_flush.c", "USE_CLOCK WITH_USER", "flush+flush"),
	attack("hammer.c", "", "hammer"),
	attack("hammer.c", "USE_CLFLUSHOPT", "hammer"),
	attack("prime_probe.c", "", "prime+probe"),
	attack("prime_probe.c", "LINKED USE_RDTSCP STRIDE=65536 WAYS=16", "prime+probe"),
	attack("prime_probe.c", "USE_CLOCK STRIDE=2097152 WAYS=20", "prime+probe"),
	attack("prime_probe_sets.c", "", "prime+probe"),
	{Source: "attacks/prime_probe_sets.c", Defines: "EACH_LINE", Kind: "prime+probe", Function: "probe", Target: "watched", Marker: "the loop, if EACH_LINE"},
	attack("evict_reload.c", "", "evict+reload"),
	attack("evict_reload.c", "LINKED USE_CLOCK STRIDE=131072 WAYS=24", "evict+reload"),
	attack("evict_reload.c", "USE_RDTSCP STRIDE=2097152 WAYS=32", "evict+reload"),
	attack("evict_reload.c", "STRIDE=64 WAYS=2048", "evict+reload"),
}

func attack(source, defines, kind string) Specimen {
	return Specimen{Source: "attacks/" + source, Defines: defines, Kind: kind, Function: "probe", Target: "watched"}
}

const hotspot = "miss-hotspot"

// Lookalikes share some trait with an attack, and are none.
var Lookalikes = []Specimen{
	{Source: "lookalikes/column_walk.c", Kind: hotspot, Function: "walk", Target: "matrix", Pattern: "stride of 4096 bytes, with set conflicts"},
	{Source: "lookalikes/column_walk.c", Defines: "TIMED ROWS=16"},
	{Source: "lookalikes/pointer_chase.c", Kind: hotspot, Function: "walk", Target: "ring", Pattern: "irregular"},
	{Source: "lookalikes/pointer_chase.c", Defines: "NODES=1024 HOPS=1"},
	{Source: "lookalikes/pointer_chase.c", Defines: "NODES=2048 HOPS=16 USE_CLOCK"},
	{Source: "lookalikes/pointer_chase.c", Defines: "NODES=512 SPACING=4096 HOPS=1"},
	{Source: "lookalikes/pointer_chase.c", Defines: "NODES=16 SPACING=4096 HOPS=300"},
	{Source: "lookalikes/colliding_arrays.c", Kind: hotspot, Function: "walk", Target: "arrays", Pattern: "set conflicts"},
	{Source: "lookalikes/persistent_log.c"},
	{Source: "lookalikes/persistent_log.c", Defines: "TIMED USE_CLWB"},
	{Source: "lookalikes/persistent_log.c", Defines: "TIMED USE_CLFLUSHOPT"},
	{Source: "lookalikes/cold_start.c"},
	{Source: "lookalikes/cold_start.c", Defines: "STEP=64 USE_CLOCK"},
	{Source: "lookalikes/cold_start.c", Defines: "SIZE=256"},
	{Source: "lookalikes/cold_start.c", Defines: "UNTIMED SIZE=512"},
	{Source: "lookalikes/cold_start.c", Defines: "UNTIMED STEP=64"},
	{Source: "lookalikes/cold_start.c", Defines: "SIZE=1048576"},
	{Source: "lookalikes/spin_wait.c"},
	{Source: "lookalikes/spin_wait.c", Defines: "USE_CLOCK"},
	{Source: "lookalikes/operation_timer.c"},
	{Source: "lookalikes/operation_timer.c", Defines: "USE_CLOCK"},
	{Source: "lookalikes/list_walk.cpp"},
	{Source: "lookalikes/go_column_walk", Kind: hotspot, Function: "main.walk", Target: "main.matrix", Pattern: "stride of 4096 bytes, with set conflicts"},
}

// Name tells the specimen from the others.
func (s Specimen) Name() string {
	return strings.Join(append([]string{path.Base(s.Source)}, strings.Fields(s.Defines)...), ",")
}

// IsGo reports whether the specimen is written in Go, and so has no unoptimised build.
func (s Specimen) IsGo() bool { return path.Ext(s.Source) == "" }

// Build compiles the specimen and returns the program's path.
func (s Specimen) Build(t testing.TB, flags ...string) string {
	t.Helper()
	flags = slices.Clone(flags)
	for define := range strings.FieldsSeq(s.Defines) {
		if define == "USE_CLFLUSHOPT" || define == "USE_CLWB" {
			NeedsCPU(t, strings.ToLower(strings.TrimPrefix(define, "USE_")))
		}
		flags = append(flags, "-D"+define)
	}
	return Build(t, s.Source, flags...)
}

// Line returns the line of the loop that the first finding must name.
func (s Specimen) Line(t testing.TB) int {
	t.Helper()
	return Line(t, s.Source, cmp.Or(s.Marker, "the loop"))
}
