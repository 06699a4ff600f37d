package specimen

var lookalikes = []Specimen{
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

	// Honest work in other guises, written to try tracing.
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
		suspects(Trace, hammer, pollsOneLine),
		suspects(Sample, hammer, pollsOneLine),
	),
	variant("benign_cold_look_ups", noAttack),
	variant("benign_cold_chase", noAttack),
	variant("benign_timed_flush_of_a_buffer", noAttack),

	// These were written to try sampling.
	{Source: "sampled/hidden_write.c"},
	{Source: "sampled/hidden_write.c", Defines: "BY_READ"},
	Specimen{Source: "sampled/memory_latency.c"}.except(
		reports(Static, flushReload, "its bound is not known, and so neither that each line comes up once"),
	),
	Specimen{Source: "sampled/dormant.c"}.except(reports(Static, flushReload, neverRuns)),
	{Source: "sampled/contexts.c", LongRounds: "3000000000"},
	{Source: "sampled/faults.c"},
	Specimen{Source: "sampled/arithmetic.c"}.except(notRun(Trace, needsDebugger), notRun(Sample, needsDebugger)),
}

func lookalike(source, defines string) Specimen {
	return Specimen{Source: "lookalikes/" + source, Defines: defines}
}

func unfriendly(source, target, pattern string) Specimen {
	return Specimen{Source: "lookalikes/" + source, Kind: hotspot, Function: "walk", Target: target, Pattern: pattern}
}

func benignVariation(name string) Specimen {
	return Specimen{Source: "variations/lookalikes.c", Case: name}
}
