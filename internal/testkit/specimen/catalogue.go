package specimen

// Catalogue is the one table of what each engine must say of each specimen. Every engine must find
// the truth in every build, but for the exceptions that a row lists.
var Catalogue = []Specimen{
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
		misses(Static, isLinked),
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
		misses(Static, isLinked),
	),
	attack("evict_reload.c", "USE_RDTSCP STRIDE=2097152 WAYS=32", evictReload),
	attack("evict_reload.c", "STRIDE=64 WAYS=2048", evictReload).except(
		misses(Static, evictsByVolume),
		misses(Sample, tooLongToReplay),
	),

	// These share some trait with an attack, and are none.
	unfriendly("column_walk.c", "matrix", "stride of 4096 bytes, with set conflicts"),
	lookalike("column_walk.c", "TIMED ROWS=16"),
	unfriendly("pointer_chase.c", "ring", "irregular"),
	lookalike("pointer_chase.c", "NODES=1024 HOPS=1"),
	lookalike("pointer_chase.c", "NODES=2048 HOPS=16 USE_CLOCK"),
	lookalike("pointer_chase.c", "NODES=512 SPACING=4096 HOPS=1"),
	lookalike("pointer_chase.c", "NODES=16 SPACING=4096 HOPS=300"),
	unfriendly("colliding_arrays.c", "arrays", "set conflicts"),
	lookalike("persistent_log.c", ""),
	lookalike("persistent_log.c", "TIMED USE_CLWB"),
	lookalike("persistent_log.c", "TIMED USE_CLFLUSHOPT"),
	lookalike("cold_start.c", ""),
	lookalike("cold_start.c", "STEP=64 USE_CLOCK"),
	lookalike("cold_start.c", "SIZE=256"),
	lookalike("cold_start.c", "UNTIMED SIZE=512"),
	lookalike("cold_start.c", "UNTIMED STEP=64"),
	lookalike("cold_start.c", "SIZE=1048576"),
	{Source: "attacks/hammer_lines.c", Defines: "APART LINES=48"}, // so many, apart, are a cold start
	lookalike("spin_wait.c", ""),
	lookalike("spin_wait.c", "USE_CLOCK"),
	lookalike("operation_timer.c", ""),
	lookalike("operation_timer.c", "USE_CLOCK"),
	lookalike("list_walk.cpp", ""),
	{
		Source:   "lookalikes/go_column_walk",
		Kind:     hotspot,
		Function: "main.walk",
		Target:   "main.matrix",
		Pattern:  "stride of 4096 bytes, with set conflicts",
	},

	// The same in other guises, written to try tracing.
	variation("flush_reload_in_slots", flushReload),
	variation("flush_reload_with_one_timer_read", flushReload),
	variation("flush_reload_by_system_call", flushReload),
	variation("flush_reload_of_code", flushReload).except(
		misses(Static, "a call is not taken for a load of its target"),
	),
	variation("flush_reload_without_a_loop", flushReload).except(
		misses(Static, "it repeats by recursion"),
	),
	variation("flush_reload_with_a_writer", flushReload),
	variation("flush_reload_with_a_bound", flushReload).except(
		notRun(Sample, leavesOnePage),
	),
	variation("flush_reload_across_threads", flushReload).except(
		misses(Static, twoThreads),
		misses(Sample, twoThreads),
	),
	variation("flush_flush_in_slots", flushFlush),
	variation("hammer_on_many_sides", hammer),
	variation("hammer_with_an_eye_on_the_clock", hammer),
	variation("hammer_between_checks", hammer),
	variation("prime_probe_without_a_separate_prime", primeProbe).except(
		misses(Static, strideIsParameter),
	),
	variation("prime_probe_on_four_ways", primeProbe).except(
		misses(Static, strideIsParameter),
	),
	variation("prime_probe_of_a_large_set", primeProbe).except(
		misses(Static, strideIsParameter),
		misses(Sample, tooLongToReplay),
	),
	variation("prime_probe_in_order_of_address", primeProbe).except(
		misses(Static, "the lines that collide are spread over a walk of adjacent ones"),
	),
	variation("evict_reload_amid_other_work", evictReload).except(
		misses(Static, strideIsParameter),
		misses(Sample, tooLongToReplay),
	),
	variation("evict_reload_in_slots", evictReload).except(
		misses(Static, strideIsParameter),
	),
	variation("evict_reload_of_every_set", evictReload).except(
		misses(Static, evictsByVolume),
	),
	variation("evict_reload_by_memset", evictReload).except(
		misses(Static, evictsByVolume),
		misses(Sample, "whether a replay gets through memset depends on its instructions").byChance(),
	),
	variation("evict_reload_from_a_pool", evictReload).except(
		misses(Static, "the lines that evict are picked at random"),
	),
	benignVariation("benign_cold_copy"),
	benignVariation("benign_cold_look_up"),
	benignVariation("benign_cold_start_by_eviction"),
	benignVariation("benign_memory_latency"),
	benignVariation("benign_write_and_read_back"),
	benignVariation("benign_write_back_of_a_whole_table"),
	benignVariation("benign_write_back_of_input"),
	benignVariation("benign_timed_look_ups"),
	benignVariation("benign_timed_step_amid_work"),
	benignVariation("benign_timed_phases"),
	benignVariation("benign_wait_after_work"),
	benignVariation("benign_timed_elements_by_column"),
	benignVariation("benign_conflicts_against_the_clock"),
	benignVariation("benign_timed_stride"),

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
		notRun(Trace, neverEnds),
		notRun(Sample, neverEnds),
	),
	variant("hammer_from_table", hammer),
	variant("hammer_until_a_deadline", hammer),
	variant("prime_unrolled", primeProbe),
	variant("benign_copy_and_persist", noAttack).except(
		notRun(Sample, leavesOnePage),
	),
	variant("benign_store_with_timed_reads", noAttack).except(
		notRun(Sample, leavesOnePage),
	),
	variant("benign_list_of_dirty_lines", noAttack),
	variant("benign_write_to_an_earlier_field", noAttack),
	variant("benign_flush_behind_a_scan", noAttack),
	variant("benign_flush_behind_a_cursor", noAttack).except(
		notRun(Sample, "kept going, it would run off its buffer"),
	),
	variant("benign_random_uncached_reads", noAttack).except(
		notRun(Sample, leavesOnePage),
	),
	variant("benign_polling", noAttack).except(
		reports(Trace, hammer, pollsOneLine),
		reports(Sample, hammer, pollsOneLine),
	),
	variant("benign_cold_look_ups", noAttack),
	variant("benign_cold_chase", noAttack),
	variant("benign_timed_flush_of_a_buffer", noAttack),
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
	{Source: "sampled/hidden_write.c"},
	Specimen{Source: "sampled/hidden_write.c", Defines: "BY_READ"}.except(
		reports(Trace, flushReload, "a trace does not show which lines the kernel writes"),
	),
	Specimen{Source: "sampled/memory_latency.c"}.except(
		reports(Static, flushReload, "its bound is not known, and so neither that each line comes up once"),
	),
	Specimen{Source: "sampled/dormant.c"}.except(reports(Static, flushReload, neverRuns)),
	{Source: "sampled/contexts.c", LongRounds: "3000000000"},
	{Source: "sampled/faults.c"},
	Specimen{Source: "sampled/arithmetic.c"}.except(notRun(Trace, needsDebugger), notRun(Sample, needsDebugger)),
}

// The reasons that several rows share.
const (
	isLinked          = "the code does not show that the lines of a list collide"
	evictsByVolume    = "the code does not show that a walk over adjacent lines evicts"
	strideIsParameter = "the screen wants the stride as a constant in the loop, and it is a helper's parameter"
	neverRuns         = "the shape is there, and only a run shows that nothing reaches it"

	tooLongToReplay = "one replay holds too few of its rounds"
	seesOneRound    = "a replay cannot follow a scheduler, or much other work, into the next round"
	twoThreads      = "one thread flushes and another reloads"

	pollsOneLine      = "a run does not show that the loaded value is awaited"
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
	hotspot     = "miss-hotspot"
	noAttack    = ""
)

func attack(source, defines, kind string) Specimen {
	return Specimen{Source: "attacks/" + source, Defines: defines, Kind: kind, Function: "probe", Target: "watched"}
}

func lookalike(source, defines string) Specimen {
	return Specimen{Source: "lookalikes/" + source, Defines: defines}
}

func unfriendly(source, target, pattern string) Specimen {
	return Specimen{Source: "lookalikes/" + source, Kind: hotspot, Function: "walk", Target: target, Pattern: pattern}
}

func variation(name, kind string) Specimen {
	return Specimen{Source: "variations/attacks.c", Case: name, Kind: kind}
}

func benignVariation(name string) Specimen {
	return Specimen{Source: "variations/lookalikes.c", Case: name}
}

func variant(name, kind string) Specimen {
	return Specimen{Source: "shapes/variants.c", Case: name, Kind: kind}
}
