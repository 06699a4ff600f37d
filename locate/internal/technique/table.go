package technique

// The kinds. Reports hold these names, so they never change.
const (
	FlushReload Kind = "flush+reload"
	FlushFlush  Kind = "flush+flush"
	EvictReload Kind = "evict+reload"
	PrimeProbe  Kind = "prime+probe"
	Hammer      Kind = "hammer"
	FlushOnly   Kind = "flush-only"
	TimedLoad   Kind = "timed-load"
	MissHotspot Kind = "miss-hotspot"
)

// table is in order of precedence: a kind can be a part only of an earlier one, and a loop whose
// replays show several gets the first.
// Facts.phrases fills the braces in the evidence.
var table = []row{
	{
		kind:  FlushReload,
		class: Attack,
		title: "Flush+Reload",
		explanation: "A loop flushes cache lines and times their reload, which is fast only if something else used them " +
			"in between. It is how a spy, or a Spectre receiver, reads its channel.",
		watchSID: 9_100_001,
		fileSID:  9_200_001,
		isTimed:  true,
		evidence: map[Witness][]string{
			Trace:  {tracedFlushes, tracedReloads},
			Replay: {replayedFlushes, inWindow + "reloads one of them."},
			Code:   {inWindow + "loads from {flushed lines}.", staysClean},
		},
	},
	{
		kind:  FlushFlush,
		class: Attack,
		title: "Flush+Flush",
		explanation: "A loop times the flush of clean cache lines, which takes longer if something else used them. " +
			"It causes no misses of its own.",
		watchSID: 9_100_002,
		fileSID:  9_200_002,
		isTimed:  true,
		// The two differ only in which step is timed, so each finds the other in its gaps. The gaps
		// are no more than the probes, and a near tie goes to the commoner attack.
		partOf: []containment{{whole: FlushReload, link: SameLines, minRepeats: 90 * Percent, isMutual: true}},
		evidence: map[Witness][]string{
			Trace:  {tracedFlushes, "It timed {repeats} of the flushes themselves, each " + tracedWindow},
			Replay: {replayedFlushes, inWindow + "does nothing but flush one of them."},
			Code:   {inWindow + "does nothing but flush.", staysClean},
		},
	},
	{
		kind:  EvictReload,
		class: Attack,
		title: "Evict+Reload",
		explanation: "A loop pushes a line out of the cache by loading others, and times its reload, which is fast only if " +
			"something else used it in between.",
		watchSID: 9_100_004,
		fileSID:  9_200_004,
		isTimed:  true,
		evidence: map[Witness][]string{
			Trace:  {"It keeps evicting the same {lines}, without a flush, by walking {eviction set}.", tracedReloads},
			Replay: {followed + "keeps evicting the same {lines}, without a flush.", inWindow + "reloads one of them."},
			Code:   {inWindow + "loads one line.", "In turn with that it makes {walk}."},
		},
	},
	{
		kind:  PrimeProbe,
		class: Attack,
		title: "Prime+Probe",
		explanation: "A loop fills a set of the cache with its own lines and times them again, which is slow if " +
			"something else used that set.",
		watchSID: 9_100_003,
		fileSID:  9_200_003,
		isTimed:  true,
		// The walk that evicts can fall between two timer reads, once or twice for each reload.
		partOf: []containment{{whole: EvictReload, link: SameLoop, minRepeats: 50 * Percent}},
		evidence: map[Witness][]string{
			Trace: {
				"It keeps walking {sets}, each of {eviction set}, and ignores the rest of each line.",
				"It timed them {repeats} times, each time " + tracedWindow,
			},
			Replay: {
				followed + "keeps walking sets of {set size} colliding lines, and ignores the rest of each line.",
				inWindow + "goes over them.",
			},
			Code: {"It keeps timing {walk}."},
		},
	},
	{
		kind:  Hammer,
		class: Attack,
		title: "Hammering",
		explanation: "A loop keeps flushing and reloading a few lines so that every load reaches DRAM, as Rowhammer does " +
			"to flip bits in neighbouring rows.",
		watchSID: 9_100_005,
		fileSID:  9_200_005,
		// A receiver's loop also flushes and reads what steers the victim, several times for each probe.
		partOf: []containment{
			{whole: FlushReload, link: SameLoop, minRepeats: All / 8, enoughRepeats: MinRepeats},
			{whole: FlushFlush, link: SameLoop, minRepeats: All / 8, enoughRepeats: MinRepeats},
		},
		evidence: map[Witness][]string{
			Trace:  {tracedFlushes, "It fetched them from memory again {repeats} times, one every {span}, and timed none of it."},
			Replay: {replayedFlushes, "It fetches them from memory in between, and times none of it."},
			Code: {
				"It loads and flushes the same few lines in turn, so that each load goes to memory, and times none of them.",
				staysClean,
			},
		},
	},
	{
		kind:  TimedLoad,
		class: Attack,
		title: "Half of an attack (timed loads)",
		explanation: "A loop keeps timing the load of a line that it shares, and does nothing to remove it from the cache. " +
			"It is the receiver of Flush+Reload if another process or thread flushes the line.",
		innocentReading: "Without a partner that flushes, it measures how long a shared line takes to arrive.",
		watchSID:        9_100_006,
		fileSID:         9_200_006,
		isTimed:         true,
		partOf:          partOfAnyWhole,
		evidence: map[Witness][]string{
			Trace:  {"It timed {repeats} loads of the same {lines}, each " + tracedWindow, ignoresValues},
			Replay: {followed + "keeps loading the same {lines}.", inWindow + "does nothing else."},
			Code:   {inWindow + "loads one line.", ignoresValues},
		},
	},
	{
		kind:  FlushOnly,
		class: Attack,
		title: "Half of an attack (flushes)",
		explanation: "A loop keeps flushing the same clean lines, and neither loads nor times them. " +
			"It serves a receiver elsewhere, or slows down whatever else uses those lines.",
		innocentReading: "It may keep a line coherent that a device or another process writes.",
		watchSID:        9_100_007,
		fileSID:         9_200_007,
		partOf:          append([]containment{{whole: Hammer, link: SameLoop}}, partOfAnyWhole...),
		evidence: map[Witness][]string{
			Trace:  {tracedFlushes, "It neither loads nor times them."},
			Replay: {replayedFlushes, "It neither loads nor times them."},
			Code:   {"It keeps flushing the same few lines, and neither loads nor times them.", staysClean},
		},
	},
	{
		kind:        MissHotspot,
		class:       Performance,
		title:       "Miss hotspot",
		explanation: "A loop causes a large share of the program's cache misses, and no prefetcher would hide them.",
	},
}

var partOfAnyWhole = []containment{
	{whole: FlushReload, link: SameLoop},
	{whole: FlushFlush, link: SameLoop},
	{whole: EvictReload, link: SameLoop},
	{whole: PrimeProbe, link: SameLoop},
}

// The wording that several kinds share.
const (
	tracedFlushes   = "It flushed the same {lines} {flushes} times, without writing to them in between."
	tracedReloads   = "It timed {repeats} reloads of them, each " + tracedWindow
	tracedWindow    = "between two timer reads {span} apart."
	followed        = "Followed from its sampled registers, it "
	replayedFlushes = followed + "flushes the same {lines} again and again, without writing to them."
	inWindow        = "Between two timer reads {span} apart, it "
	staysClean      = "Nothing in the loop writes to those lines, so the flush saves no data."
	ignoresValues   = "It makes no use of what it loads."
)
