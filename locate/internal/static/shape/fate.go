package shape

// A fate is what becomes of the result of a load or a timer read, as far as the walk went.
type fate struct {
	givesAddress bool // as a pointer does, or a time that indexes a histogram
	endsLoop     bool // its own

	isTested       bool // against something that does not come from it
	isTestedAsItIs bool // before it is combined with other data
	isTestedInLoop bool // its own
	isRanked       bool // against its own earlier results, as for a minimum
	isRankedAsItIs bool

	isKept       bool // in an array, and not as an average
	isKeptAsItIs bool
	isStored     bool // in a variable
	isPassedOn   bool

	isCombined, isSummed, isAveraged bool
}

// A lead is a datum that a result reaches, and what happened to the result on the way.
type lead struct {
	*datum
	isCombined, isDivided bool
}

func (w *walker) fateOf(e *event) *fate {
	if e.fate != nil {
		return e.fate
	}
	e.fate = &fate{}
	if w.judge.GaveUp() {
		e.fate.isTestedAsItIs = true // the reading that accuses least
		return e.fate
	}
	leads, reached := leadsFrom(e.result)
	w.judge.spent += len(leads)
	for _, l := range leads {
		e.fate.isCombined = e.fate.isCombined || l.isCombined
		e.fate.isAveraged = e.fate.isAveraged || l.isDivided
		if l.kind == carried && e.kind == timerRead && !e.fate.isSummed {
			e.fate.isSummed = w.accumulates(l.datum)
		}
		if l.kind == comparison && reached[l.inputs[0]] && reached[l.inputs[1]] {
			e.fate.isRanked = true
			e.fate.isRankedAsItIs = e.fate.isRankedAsItIs || !l.isCombined
			continue
		}
		w.judge.spent += len(l.uses) + len(l.users)
		for _, u := range l.uses {
			e.fate.add(l, u.kind, e.loop.encloses(u.loop), u.loop == e.loop)
		}
	}
	return e.fate
}

func leadsFrom(result *datum) (leads []lead, reached map[*datum]bool) {
	if result == nil {
		return nil, nil
	}
	leads = []lead{{datum: result}}
	reached = map[*datum]bool{result: true}
	seen := map[lead]bool{leads[0]: true}
	for i := 0; i < len(leads) && len(leads) < maxFollowed; i++ {
		from := leads[i]
		if from.kind == comparison {
			continue
		}
		for _, user := range from.users {
			next := lead{user, from.isCombined || user.kind == combined, from.isDivided || user.kind == quotient}
			if !seen[next] {
				seen[next] = true
				reached[user] = true
				leads = append(leads, next)
			}
		}
	}
	return leads, reached
}

func (f *fate) add(l lead, kind useKind, isWithinLoop, isInSameLoop bool) {
	switch kind {
	case asAddress:
		f.givesAddress = true
	case asCondition, asLoopCondition:
		f.isTested = true
		f.isTestedAsItIs = f.isTestedAsItIs || !l.isCombined
		f.isTestedInLoop = f.isTestedInLoop || isWithinLoop
		f.endsLoop = f.endsLoop || kind == asLoopCondition && isInSameLoop
	case intoArray:
		f.isKept = f.isKept || !l.isDivided
		f.isKeptAsItIs = f.isKeptAsItIs || !l.isCombined
	case intoVariable:
		f.isStored = true
	case asArgument:
		f.isPassedOn = true
	case intoVectors:
		f.isCombined = true
		f.isAveraged = true
	}
}

// isWanted reports whether the program acts on a loaded value, or copies it, as a look-up does.
func (f *fate) isWanted() bool {
	return f.isTestedAsItIs || f.isRankedAsItIs || f.endsLoop || f.isKeptAsItIs
}

// isDiscarded reports whether a loaded value at most leads to the next load.
func (f *fate) isDiscarded() bool { return f.givesAddress || !f.isWanted() && !f.isCombined }

// isDead reports whether nothing at all is done with a loaded value.
func (f *fate) isDead() bool { return *f == fate{} }

// isExamined reports whether times are looked at one by one. A profiler or a benchmark adds them up.
func (f *fate) isExamined() bool { return f.isTested || f.isKept || f.givesAddress }
