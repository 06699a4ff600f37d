package technique

// A limit whose name says Traced is of what ran, in a trace or a replay, and one whose name says
// Read is of instructions that were only read. The others hold wherever an engine can measure them.

// Every attack does the same thing to the same lines again and again.
const (
	// MinRepeats is half of the thousand repeats that must be found, since warming up and
	// interruptions hide some.
	MinRepeats = 500
	// MinRecurrence is how often each line or set must come up. A benchmark makes a few passes.
	MinRecurrence = 8
	// MaxWatchedLines is more than a receiver needs for a byte. A loop with more goes over a buffer,
	// unless it comes back to a line MinRecurrenceInBuffer times.
	MaxWatchedLines       = 1024
	MinRecurrenceInBuffer = 100
	// MinSamples in the probing stand for a thousand repeats: at the usual rate they are 100 µs apart.
	MinSamples = 2
	// Unless a replay has seen a line come up MinRecurrence times, the samples must show that the loop
	// ran long enough for that. It takes MinUnprovenSamples, and one for each MaxProbesPerSample probes.
	MinUnprovenSamples = 10
	MaxProbesPerSample = 100
	// MinReplayedEvictions is how often one replay must repeat a technique without a flush. Over fewer
	// rounds, a walk down the columns of a matrix has not yet used the rest of each line.
	MinReplayedEvictions = 300
)

// A probe times next to nothing. A benchmark's kernel holds much more.
const (
	// MaxTimedLines is a line and the few that lead to it.
	MaxTimedLines = 4
	// MaxTimedFlushes is a line and its neighbour. The time for more says little of any one.
	MaxTimedFlushes = 2

	// Both leave room for what unoptimised code adds. A trace counts one path, and leaves out the
	// timer's own functions. Code is read with those, and along both sides of each branch.
	MaxTracedInstructions = 200
	MaxReadInstructions   = 250
	// MaxReadWalkInstructions is more, for a walk through the iterators of an unoptimised library.
	MaxReadWalkInstructions = 1000

	// A trace counts an access each time that it runs. Code that is read counts it once, though an
	// inner loop may take it over MaxTimedLines lines.
	MaxTracedAccesses = 16
	MaxReadAccesses   = 8
)

// Flush+Reload and Flush+Flush.
const (
	// MinReloadedShare is of a line's flushes, unless it has MinRepeats reloads by itself. A cold
	// look-up in a flushed table reloads few of the lines that were flushed for it.
	MinReloadedShare = All / 8
	// WriteBackShare is of the flushes from one of a line to the next. With so many dirty ones, the
	// line is a clean part of a record in persistent memory.
	WriteBackShare = 25 * Percent
)

// Hammering needs a high rate on each of few lines, and only touches them.
const (
	// MaxHammeredLines holds where one loop flushes and another loads. A page that is flushed and
	// then read through is a cold start.
	MaxHammeredLines = 32
	// MaxHammeredInStep holds where one loop does both, as no cold start does. Code that is read
	// gets it also for lines that are not adjacent, and so are no buffer.
	MaxHammeredInStep = 64
	// MaxTracedTouches is of a line between two flushes. Code that is read gets more, since both
	// sides of each branch count.
	MaxTracedTouches = 2
	MaxReadTouches   = 4
	// MinHammeredShare is of a line's flushes. Flushing a whole table to read a part is not hammering.
	MinHammeredShare = 25 * Percent
)

// An eviction set has about as many lines as a level of the cache has ways.
const (
	// MinSetSize is a little under the 8 ways of most first levels.
	MinSetSize = 6
	// Some outer levels have only MinWays. A trace takes so few lines for a set only if they lie
	// MinOuterStride bytes apart, since it also sees lines that collide by chance. Code shows a set
	// only by a fixed stride of whole pages, which is no chance, and so needs only MinWays.
	MinWays        = 4
	MinOuterStride = 32 << 10
	// MaxSetSize is twice the ways of a large last level. A larger set, of lines that collide only
	// by chance beyond the first level, counts up to MaxPrimedSetSize if it is primed as well as timed.
	MaxSetSize       = 40
	MaxPrimedSetSize = 512
	// MaxReadSetSize lies between the two, since code does not show whether a set is primed.
	MaxReadSetSize = 64
	// MinEvictingVolume is the bytes of a first level. A walk over fewer adjacent ones evicts nothing.
	MinEvictingVolume = 32 << 10
	// MaxWordsUsed is of the eight in a line: two links and a datum. A matrix walk uses them all.
	MaxWordsUsed = 3
)

// Prime+Probe goes over its sets a few times at most, and computes nothing.
const (
	// MaxSetsAtOnce keeps out a walk over a buffer, which crowds every set.
	MaxSetsAtOnce = 4
	// MaxPasses allows for walks forward and back, which defeat a policy of replacement.
	MaxPasses = 8
	// MaxInstructionsPerAccess leaves room for an unoptimised call for each line.
	MaxInstructionsPerAccess = 60
	// MinCrowdedShare of a window's accesses fall in one set: half of an even share among MaxSetsAtOnce.
	MinCrowdedShare = All / (2 * MaxSetsAtOnce)
	// MaxOtherLinesShare is of the sets' lines, and comes on top of MaxTimedLines. It allows for a
	// table of pointers to them.
	MaxOtherLinesShare = 50 * Percent

	// A walk was primed if its set missed PrimedMissesShare of its lines since the last: nearly twice
	// what the timed walk itself causes. A large set needs that before more than PrimedWalksShare.
	PrimedMissesShare = 175 * Percent
	PrimedWalksShare  = 50 * Percent

	// Lines that are timed one by one are a set if MinInTurnShare of the reads follow another of the
	// set, or if MinPrimedReadsShare follow a priming at a steady beat. Look-ups do neither.
	MinInTurnShare      = 50 * Percent
	MinPrimedReadsShare = 70 * Percent
)

// Evict+Reload. The shares are of a line's timed reads.
const (
	// MinAimedShare asks little of an eviction that is aimed at one set, which no other work does.
	MinAimedShare = 40 * Percent
	// An eviction is aimed if the next set had under NeighbourMissesShare of the line's own misses.
	NeighbourMissesShare = 50 * Percent
	// One by sheer volume could be any work, so it must come before nearly every read, and the reads
	// must keep a steady beat.
	MinEvictedShare = 80 * Percent
	MinOnBeatShare  = 70 * Percent
)

// A loop that meets a rule is then judged by its conduct.
const (
	// UsualShare of its probes must show a trait, since a study is cut off in the midst of a round.
	UsualShare = 50 * Percent
	// AlwaysShare is as good as all of them, but for the first rounds.
	AlwaysShare = 90 * Percent
	// StrayShare of the timed lines, and of the loads of each, may have any use. The last link of the shortest list is compared,
	// and a variable may lie in the probed set by chance.
	StrayShare = All / MinWays
	// MinLiveShare of the lines must be written for them to be live data. An array that is not aligned
	// shares a line with its neighbour, and a victim may use another.
	MinLiveShare = 25 * Percent
)
