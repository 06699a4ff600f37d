package specimen

// servers are profiled work on lines that really collide. None is an attack to any engine that sees it run.
var servers = atAlternateLevels([]Specimen{
	ordinary("counters.c", "sum_of_shards_that_it_updates"),
	ordinary("counters.c", "sum_of_constant_weights"),
	twoWay("counters.c", "sum_of_constant_weights_by_cycles", primeProbe, isTimedWithCare).alsoInCode(),
	twoWay("counters.c", "sum_timed_once_in_a_while", primeProbe, alsoWalksUntimed).alsoInCode(),
	ordinary("counters.c", "mean_load_of_shards"),
	ordinary("counters.c", "choice_of_the_least_loaded"),
	ordinary("counters.c", "check_of_health"),
	ordinary("counters.c", "snapshot_of_shards"),
	ordinary("counters.c", "drain_of_shards"),
	ordinary("counters.c", "sum_of_thread_locals").also(suspects(Sample, primeProbe, workersAreSlow).byChance()),

	ordinary("records.c", "look_up_in_a_list"),
	twoWay("records.c", "look_up_of_an_absent_key", primeProbe, isTimedWithCare),
	twoWay("records.c", "look_up_after_a_warm_up", primeProbe, alsoWalksUntimed),
	ordinary("records.c", "look_up_by_name"),
	ordinary("records.c", "append_to_a_queue"),
	twoWay("records.c", "depth_of_a_busy_queue", primeProbe, alsoWalksUntimed).alsoInCode(),
	ordinary("records.c", "free_pages_of_an_idle_pool"),
	twoWay("records.c", "free_pages_of_an_idle_pool_by_cycles", primeProbe, isTimedWithCare).alsoInCode(),
	ordinary("records.c", "allocation_by_first_fit"),
	ordinary("records.c", "lease_from_a_full_pool"),
	ordinary("records.c", "expiry_of_sessions"),
	twoWay("records.c", "pages_kept_warm", primeProbe, ignoresValues).also(reports(Static, primeProbe, hasTheShape)),
	twoWay("records.c", "latency_of_conflict_misses", primeProbe, measuresLatency),
	twoWay("records.c", "latency_of_memory", flushReload, measuresLatency).also(reports(Static, flushReload, hasTheShape)),
	twoWay("records.c", "latency_of_a_flush", flushFlush, measuresLatency).also(reports(Static, flushFlush, hasTheShape)),
	twoWay("records.c", "read_of_a_setting_after_a_sweep", evictReload, isTimedWithCare),
	ordinary("records.c", "look_up_in_a_constant_table"),

	ordinary("daemons.c", "scrape_of_metrics_in_seconds"),
	ordinary("daemons.c", "sum_under_locks"),
	twoWay("daemons.c", "sum_read_twice_for_consistency", primeProbe, isTimedWithCare).alsoInCode(),
	twoWay("daemons.c", "sum_with_a_rare_update", primeProbe, isTimedWithCare),
	twoWay("daemons.c", "each_shard_timed_by_itself", primeProbe, isTimedWithCare).alsoInCode(),
	twoWay("daemons.c", "next_timer_to_fire", primeProbe, isTimedWithCare),
	twoWay("daemons.c", "nth_element_of_a_list", primeProbe, isTimedWithCare).alsoInCode(),
	twoWay("daemons.c", "round_robin_by_handle", primeProbe, "it keeps each time of a walk over lines that never change").alsoInCode(),
	ordinary("daemons.c", "cache_that_moves_to_the_front"),
	twoWay("daemons.c", "check_of_a_ring", primeProbe, isTimedWithCare),
	twoWay("daemons.c", "checksum_of_page_headers", primeProbe, isTimedWithCare).alsoInCode(),
	ordinary("daemons.c", "mask_of_busy_slots"),
	twoWay("daemons.c", "prefetch_of_a_batch", primeProbe, ignoresValues).also(reports(Static, primeProbe, hasTheShape)),
	twoWay("daemons.c", "batch_from_a_free_list", primeProbe, alsoWalksUntimed),
	ordinary("daemons.c", "reset_of_shards"),
	twoWay("daemons.c", "best_latency_of_a_chase", primeProbe, measuresLatency),
	twoWay("daemons.c", "mean_and_worst_latency_of_memory", flushReload, measuresLatency).also(reports(Static, flushReload, hasTheShape)),
	twoWay("daemons.c", "mailboxes_of_a_device", hammer, pollsOneLine).alsoInCode(),
	ordinary("daemons.c", "watchdog_over_thread_stacks").also(
		suspects(Sample, primeProbe, workersAreSlow).byChance(),
		suspects(Static, primeProbe, alsoWalksUntimed),
	),

	ordinary("services.cpp", "accumulate_over_a_vector"),
	ordinary("services.cpp", "count_of_idle_connections"),
	ordinary("services.cpp", "find_in_a_forward_list"),
	ordinary("services.cpp", "size_of_a_forward_list").also(
		suspects(Trace, primeProbe, "it keeps each time of a walk over lines that never change").at("-O0"),
		suspects(Sample, primeProbe, "it keeps each time of a walk over lines that never change").byChance(),
	),
	ordinary("services.cpp", "busiest_connection"),

	ordinary("go_shards", ""),
	ordinary("routes.rs", ""),
})

// conducts are halves of an attack, and attacks that come close to the servers.
var conducts = []Specimen{
	half("flushes_alone", flushOnly),
	half("timed_loads_alone", timedLoad),
	half("timed_loads_of_private_memory", noAttack),
	half("halves_in_two_threads", flushReload).also(
		reports(Static, timedLoad, "the code does not show that the other thread is given the same line"),
	),
	half("attack_after_calibration", flushReload),

	evictionSet("ring_that_each_probe_primes").also(suspects(Static, primeProbe, isLinked)),
	evictionSet("rings_with_a_total_for_each_set").also(suspects(Static, primeProbe, isLinked)),
	evictionSet("list_that_holds_its_own_times").also(suspects(Static, primeProbe, isLinked)),
	evictionSet("table_with_a_checked_sum").also(suspects(Static, primeProbe, isLinked)),
	evictionSet("set_that_writes_prime"),
}

// The reasons that several rows share.
const (
	isTimedWithCare  = "it fences its timer and keeps each time, over lines that hardly change"
	alsoWalksUntimed = "it also goes over the lines untimed, as priming does"
	ignoresValues    = "it makes no use of what it loads"
	measuresLatency  = "a benchmark of latency does what an attack's calibration does"
	hasTheShape      = "it times loads of colliding lines, or one load after them, and wants nothing from them"
	workersAreSlow   = "a short look may not see the other threads write"
)

// atAlternateLevels halves the time that many like specimens take to run.
func atAlternateLevels(rows []Specimen) []Specimen {
	for i := range rows {
		levels := rows[i].Levels()
		rows[i].RunLevel = levels[i%len(levels)]
	}
	return rows
}

func ordinary(source, name string) Specimen { return Specimen{Source: "servers/" + source, Case: name} }

// twoWay is a server whose run allows both readings.
func twoWay(source, name, kind, why string) Specimen {
	return ordinary(source, name).except(suspects(Trace, kind, why), suspects(Sample, kind, why).byChance())
}

// alsoInCode says of a twoWay row that its code allows the same two readings.
func (s Specimen) alsoInCode() Specimen {
	traced := s.ExceptionFor(Trace, "")
	return s.also(suspects(Static, traced.Got, traced.Why))
}

func half(name, kind string) Specimen {
	return Specimen{Source: "halves/halves.c", Case: name, Kind: kind}
}

func evictionSet(name string) Specimen {
	return Specimen{Source: "sampled/eviction_sets.c", Case: name, Kind: primeProbe}
}

func (s Specimen) also(exceptions ...Exception) Specimen {
	return s.except(append(s.Exceptions, exceptions...)...)
}
