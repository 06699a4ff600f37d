package pcre

// An operation is what an instruction does. Unless it says otherwise, the next instruction follows.
type operation uint8

const (
	takeByte      operation = iota // of the set
	takeMost                       // bytes of the set, and gives them back one by one
	takeFewest                     // bytes of the set, and then more one by one
	takeAll                        // bytes of the set, for good
	fork                           // goes on, and if that fails goes to the target
	forkLazily                     // goes to the target, and if that fails goes on
	jump                           // to the target
	notePlace                      // in the register
	closeGroup                     // copies the place where the group opened into the register
	leaveIfStuck                   // goes to the target if the register holds this very place
	branchOnGroup                  // goes to the target if the group has not matched
	checkAnchor
	takeGroup  // the group's text again
	runAtomic  // runs what follows up to its accept, and goes on at the target from where that ended
	lookAhead  // likewise, from the same place
	lookBehind // likewise, for text that ends at this place
	accept
)

// Each group has these registers, from its first.
const (
	groupStart = iota
	groupEnd
	groupOpened // where its latest try began
	registersPerGroup
)

type instruction struct {
	set         *byteSet
	next        *byteSet // if it is known: what the instruction after this one can start with
	least, most int32
	target      int32
	register    int32
	operation   operation
	anchor      anchor
	negated     bool
	ignoreCase  bool
}

// A program is the code of a pattern. It is right without its short cuts, which are the fields after registers.
type program struct {
	code      []instruction
	registers int32

	pinned     bool     // it can match only where the search starts
	notAtStart *byteSet // bytes that no match starts with
	leadingRun *byteSet // a match that starts in a run of these could also start where the run does
}

type compiler struct {
	program
	notesGroups bool
	sets        map[byteSet]*byteSet
}

func compile(parsed *tree) *program {
	c := compiler{notesGroups: parsed.readsGroups, sets: map[byteSet]*byteSet{}}
	if c.notesGroups {
		c.registers = registersOf(parsed.groups + 1)
	}
	c.node(parsed.root)
	c.emit(instruction{operation: accept})
	return new(c.program)
}

// registersOf returns the first register of a group.
func registersOf(group int32) int32 { return (group - 1) * registersPerGroup }

func (c *compiler) emit(in instruction) (at int32) {
	c.code = append(c.code, in)
	return int32(len(c.code) - 1)
}

// land makes the next instruction the target of some before it.
func (c *compiler) land(jumps ...int32) {
	for _, at := range jumps {
		c.code[at].target = int32(len(c.code))
	}
}

func (c *compiler) shared(set byteSet) *byteSet {
	if c.sets[set] == nil {
		c.sets[set] = &set
	}
	return c.sets[set]
}

func (c *compiler) node(n *node) {
	switch n.kind {
	case oneByte:
		c.emit(instruction{operation: takeByte, set: c.shared(n.set)})
	case sequence:
		for _, part := range n.parts {
			c.node(part)
		}
	case choice:
		c.choice(n.parts, instruction{operation: fork})
	case condition:
		c.choice(n.parts, instruction{operation: branchOnGroup, register: registersOf(n.group)})
	case capture:
		c.capture(n)
	case repetition:
		c.repetition(n)
	case assertion:
		c.emit(instruction{operation: checkAnchor, anchor: n.anchor})
	case reference:
		c.emit(instruction{operation: takeGroup, register: registersOf(n.group), ignoreCase: n.ignoreCase})
	case atomicGroup:
		c.atomic(n.parts[0])
	case lookahead:
		c.subroutine(n.parts[0], instruction{operation: lookAhead, negated: n.negated})
	case lookbehind:
		least, most := n.parts[0].lengths()
		c.subroutine(n.parts[0], instruction{operation: lookBehind, negated: n.negated, least: int32(least), most: int32(most)})
	}
}

// choice puts an instruction before each branch but the last, whose target is the next branch.
func (c *compiler) choice(branches []*node, chooser instruction) {
	var exits []int32
	last := len(branches) - 1
	for _, branch := range branches[:last] {
		before := c.emit(chooser)
		c.node(branch)
		exits = append(exits, c.emit(instruction{operation: jump}))
		c.land(before)
	}
	c.node(branches[last])
	c.land(exits...)
}

func (c *compiler) capture(n *node) {
	if !c.notesGroups {
		c.node(n.parts[0])
		return
	}
	first := registersOf(n.group)
	c.emit(instruction{operation: notePlace, register: first + groupOpened})
	c.node(n.parts[0])
	c.emit(instruction{operation: closeGroup, register: first + groupStart})
	c.emit(instruction{operation: notePlace, register: first + groupEnd})
}

func (c *compiler) atomic(content *node) {
	if content.kind == repetition && content.parts[0].kind == oneByte && !content.lazy {
		c.run(content, takeAll)
	} else {
		c.subroutine(content, instruction{operation: runAtomic})
	}
}

func (c *compiler) subroutine(content *node, call instruction) {
	at := c.emit(call)
	c.node(content)
	c.emit(instruction{operation: accept})
	c.land(at)
}

func (c *compiler) run(n *node, how operation) {
	c.emit(instruction{operation: how, set: c.shared(n.parts[0].set), least: n.least, most: n.most})
}

// repetition spells a group out as often as its counts say, as PCRE2 does.
func (c *compiler) repetition(n *node) {
	part := n.parts[0]
	how, chooser := takeMost, instruction{operation: fork}
	if n.lazy {
		how, chooser = takeFewest, instruction{operation: forkLazily}
	}
	switch {
	case part.kind == oneByte:
		c.run(n, how)
	case n.most == unbounded:
		c.loop(part, n.least, chooser)
	default:
		var exits []int32
		for i := range n.most {
			if i >= n.least {
				exits = append(exits, c.emit(chooser))
			}
			c.node(part)
		}
		c.land(exits...)
	}
}

// loop repeats a part without end. A turn that takes nothing is the last.
func (c *compiler) loop(part *node, least int32, chooser instruction) {
	var exits []int32
	for range least - 1 {
		c.node(part)
	}
	if least == 0 {
		exits = append(exits, c.emit(chooser))
	}
	top := int32(len(c.code))
	if shortest, _ := part.lengths(); shortest > 0 {
		c.node(part)
	} else {
		register := c.registers
		c.registers++
		c.emit(instruction{operation: notePlace, register: register})
		c.node(part)
		exits = append(exits, c.emit(instruction{operation: leaveIfStuck, register: register}))
	}
	exits = append(exits, c.emit(chooser))
	c.emit(instruction{operation: jump, target: top})
	c.land(exits...)
}
