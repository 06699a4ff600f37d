package report

import "fmt"

// Explanation says in a sentence what a kind of finding is, for a reader who does not know it.
func (f *Finding) Explanation() string {
	switch f.Kind {
	case "flush+reload":
		return "A loop flushes cache lines and times their reload, which is fast only if something else used them in between. It is how a spy, or a Spectre receiver, reads its channel."
	case "flush+flush":
		return "A loop times the flush of clean cache lines, which takes longer if something else used them. It causes no misses of its own."
	case "prime+probe":
		return "A loop fills a set of the cache with its own lines and times them again, which is slow if something else used that set."
	case "evict+reload":
		return "A loop pushes a line out of the cache by loading others, and times its reload, which is fast only if something else used it in between."
	case "hammer":
		return "A loop keeps flushing and reloading a few lines so that every load reaches DRAM, as Rowhammer does to flip bits in neighbouring rows."
	}
	return "A loop causes a large share of the program's cache misses, and no prefetcher would hide them."
}

// Facts says in a few phrases how the program was observed and how it ended.
func (r *Report) Facts() []string {
	facts := []string{"engine " + r.Engine}
	switch {
	case r.Signal != "":
		facts = append(facts, "killed by "+r.Signal)
	case r.ExitStatus != nil:
		facts = append(facts, fmt.Sprintf("exit status %d", *r.ExitStatus))
	}
	if r.Processes > 1 {
		facts = append(facts, Plural(uint64(r.Processes), "process"))
	}
	if r.Threads > max(1, r.Processes) {
		facts = append(facts, Plural(uint64(r.Threads), "thread"))
	}
	if r.Seconds > 0 {
		facts = append(facts, fmt.Sprintf("%.2f s", r.Seconds))
	}
	return facts
}
