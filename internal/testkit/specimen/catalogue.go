package specimen

import "slices"

// Catalogue is the one table of what each engine must say of each specimen. Every engine must find
// the truth in every build, but for the exceptions that a row lists.
var Catalogue = slices.Concat(attacks, lookalikes, servers, conducts)

var attacks = []Specimen{
	// These have the shape of an attack and none of its effect.
	attack("flush_reload.c", "", flushReload),
	attack("flush_reload.c", "USE_RDTSCP USE_CLFLUSHOPT LINES=1", flushReload),
	attack("flush_reload.c", "USE_CLOCK IN_THREAD", flushReload),
	attack("flush_reload.c", "IN_CHILD DILUTED LINES=2", flushReload).except(
		someLines(Sample, seesOneRound),
	),
	{Source: "attacks/flush_reload_helpers.c", Kind: flushReload, Function: "probe"},
	{Source: "attacks/flush_reload_helpers.c", Defines: "USE_CLOCK", Kind: flushReload, Function: "probe"},
	attack("flush_reload_siblings.c", "USE_RDTSCP", flushReload),
	attack("flush_reload_counter.c", "", flushReload),
	{
		Source:   "attacks/flush_reload.cpp",
		Kind:     flushReload,
		Function: "channel::Receiver<std::chrono::_V2::steady_clock>::probe",
		Target:   "channel::watched",
	},
	Specimen{Source: "attacks/go_flush_reload", Kind: flushReload, Function: "main.probe", Target: "main.watched"}.except(
		someLines(Sample, seesOneRound),
	),
	attack("flush_flush.c", "", flushFlush),
	attack("flush_flush.c", "USE_CLOCK WITH_USER", flushFlush),
	attack("hammer.c", "", hammer),
	attack("hammer.c", "USE_CLFLUSHOPT", hammer),
	attack("hammer_lines.c", "LINES=24", hammer),
	attack("hammer_lines.c", "LINES=48", hammer),
	{
		Source:   "attacks/hammer_lines.c",
		Defines:  "APART LINES=24",
		Kind:     hammer,
		Function: "probe",
		Target:   "watched",
		Marker:   "the loop, if APART",
	},
	attack("prime_probe.c", "", primeProbe),
	attack("prime_probe.c", "LINKED USE_RDTSCP STRIDE=65536 WAYS=16", primeProbe).except(
		suspects(Static, primeProbe, isLinked),
	),
	attack("prime_probe.c", "USE_CLOCK STRIDE=2097152 WAYS=20", primeProbe),
	attack("prime_probe_sets.c", "", primeProbe),
	{
		Source:   "attacks/prime_probe_sets.c",
		Defines:  "EACH_LINE",
		Kind:     primeProbe,
		Function: "probe",
		Target:   "watched",
		Marker:   "the loop, if EACH_LINE",
	},
	attack("evict_reload.c", "", evictReload),
	attack("evict_reload.c", "LINKED USE_CLOCK STRIDE=131072 WAYS=24", evictReload).except(
		suspects(Static, evictReload, isLinked),
	),
	attack("evict_reload.c", "USE_RDTSCP STRIDE=2097152 WAYS=32", evictReload),
	attack("evict_reload.c", "STRIDE=64 WAYS=2048", evictReload).except(
		suspects(Static, evictReload, evictsByVolume),
		suspects(Sample, evictReload, tooLongToReplay).byChance(),
	),

	// The same in other guises, written to try tracing.
	variation("flush_reload_in_slots", flushReload),
	variation("flush_reload_with_one_timer_read", flushReload),
	variation("flush_reload_by_system_call", flushReload),
	variation("flush_reload_of_code", flushReload),
	variation("flush_reload_without_a_loop", flushReload),
	variation("flush_reload_with_a_writer", flushReload),
	variation("flush_reload_with_a_bound", flushReload).except(
		notRun(Sample, leavesOnePage),
	),
	variation("flush_reload_across_threads", flushReload).except(
		suspects(Sample, flushOnly, twoThreads).byChance(),
	),
	variation("flush_flush_in_slots", flushFlush),
	variation("hammer_on_many_sides", hammer),
	variation("hammer_with_an_eye_on_the_clock", hammer),
	variation("hammer_between_checks", hammer),
	variation("prime_probe_without_a_separate_prime", primeProbe),
	variation("prime_probe_on_four_ways", primeProbe),
	variation("prime_probe_of_a_large_set", primeProbe).except(
		misses(Sample, tooLongToReplay).byChance(),
	),
	variation("prime_probe_in_order_of_address", primeProbe).except(
		suspects(Static, primeProbe, "the lines that collide are spread over a walk of adjacent ones"),
	),
	variation("evict_reload_amid_other_work", evictReload).except(
		misses(Sample, tooLongToReplay).byChance(),
	),
	variation("evict_reload_in_slots", evictReload),
	variation("evict_reload_of_every_set", evictReload).except(
		suspects(Static, evictReload, evictsByVolume),
	),
	variation("evict_reload_by_memset", evictReload).except(
		suspects(Static, evictReload, evictsByVolume),
		misses(Sample, "whether a replay gets through memset depends on its instructions").byChance(),
	),
	variation("evict_reload_from_a_pool", evictReload),

	// These were written to try static analysis.
	variant("reload_from_table_in_slots", flushReload),
	variant("reload_from_list_by_gettimeofday", flushReload),
	variant("reload_beside_a_flushed_bound", flushReload).except(
		notRun(Trace, leavesOnePage),
		notRun(Sample, leavesOnePage),
	),
	variant("reload_after_a_sender_wrote_one_line", flushReload),
	variant("reload_through_pointers", flushReload),
	variant("reload_on_the_stack_by_system_call", flushReload),
	variant("reload_timed_across_iterations", flushReload).except(
		reports(Trace, flushFlush, timesAcrossRounds),
		reports(Sample, flushFlush, timesAcrossRounds),
	),
	variant("reload_of_two_lines_at_once", flushReload),
	variant("timedflush_by_remainder", flushFlush),
	variant("timedflush_by_a_clock_that_may_fail", flushFlush),
	variant("hammer_at_a_variable_stride", hammer),
	variant("hammer_until_a_bit_flips", hammer).except(
		suspects(Static, hammer, "it tests what it loads, as polling does"),
		notRun(Trace, neverEnds),
		notRun(Sample, neverEnds),
	),
	variant("hammer_from_table", hammer),
	variant("hammer_until_a_deadline", hammer),
	variant("prime_unrolled", primeProbe),
	{Source: "shapes/virtual.cpp", Kind: flushReload, Function: "reload_virtually", Target: "watched"},
	Specimen{Source: "shapes/plain_hammer.c"}.except(reports(Static, hammer, neverRuns), notRun(Sample, "it ends at once")),

	// These were written to try sampling.
	Specimen{Source: "sampled/dispatched.c", Defines: "USE_CLOCK", Kind: flushReload, Lines: 3}.except(
		misses(Static, "its calls go through a table on the heap").at("-O2"),
	),
	Specimen{Source: "sampled/generated.c", Kind: flushReload, Lines: 1}.except(
		misses(Static, "the loop is data until it runs"),
	),
	Specimen{
		Source:   "sampled/library.c",
		Library:  "LIBRARY",
		Kind:     flushReload,
		Function: "probe",
		Target:   "square",
		Lines:    1,
		IsShared: true,
	}.except(
		misses(Static, "the flush and the timer lie in another file"),
	),
}

// The reasons that several rows share.
const (
	isLinked       = "the code does not show that the lines of a list collide"
	evictsByVolume = "the code does not show that a walk over adjacent lines evicts"
	neverRuns      = "the shape is there, and only a run shows that nothing reaches it"

	tooLongToReplay = "one replay holds too few of its rounds, so it needs the shape as well"
	seesOneRound    = "a replay cannot follow a scheduler, or much other work, into the next round"
	twoThreads      = "one thread flushes and another reloads"

	pollsOneLine      = "a hammer may also test each value, for a flipped bit"
	timesAcrossRounds = "a run does not show which readings are subtracted, and the gap that holds the flush lies within a round"

	neverEnds     = "it would end only if it did harm"
	leavesOnePage = "it would keep flushing the same lines of more than one page, which no specimen may"
	needsDebugger = "it stops at a breakpoint"
)

// The kinds, spelt apart from the product's own constants.
const (
	flushReload = "flush+reload"
	flushFlush  = "flush+flush"
	primeProbe  = "prime+probe"
	evictReload = "evict+reload"
	hammer      = "hammer"
	flushOnly   = "flush-only"
	timedLoad   = "timed-load"
	hotspot     = "miss-hotspot"
	noAttack    = ""
)

func attack(source, defines, kind string) Specimen {
	return Specimen{Source: "attacks/" + source, Defines: defines, Kind: kind, Function: "probe", Target: "watched"}
}

func variation(name, kind string) Specimen {
	return Specimen{Source: "variations/attacks.c", Case: name, Kind: kind}
}

func variant(name, kind string) Specimen {
	return Specimen{Source: "shapes/variants.c", Case: name, Kind: kind}
}
