package flow

import "sync"

// A resource is something of which all flows together may hold only so much.
type resource uint8

const (
	bytesHeld resource = iota
	openFlows
	numResources
)

// A Census is what each shard held at one place in the traffic. From it a shard learns how much of what the
// others leave unused it may take. Since the place depends on the traffic alone, so does the answer.
type Census struct {
	held    [numResources][Shards]int
	pending sync.WaitGroup
}

// NewCensus returns one for which so many trackers must call Report.
func NewCensus(trackers int) *Census {
	c := new(Census)
	c.pending.Add(trackers)
	return c
}

// quota returns how much a shard may hold until the next census. The shards that hold much share what is
// left of the bound, or what is too much.
func (c *Census) quota(of resource, shard uint8, bound int) int {
	left, takers := bound, 0
	for _, held := range c.held[of] {
		left -= held
		if held > bound/Shards/2 {
			takers++
		}
	}
	return c.held[of][shard] + left/max(takers, 1)
}

// CensusPeriod returns after how many bytes of traffic a census is due.
func (o *Options) CensusPeriod() int {
	const periodsToFill, bytesForEachFlow = 128, 4
	bounds := o.bounds()
	return min(bounds[bytesHeld]/periodsToFill, bounds[openFlows]*bytesForEachFlow)
}

// Report adds the tracker's shards to a census, once those that are silent have given back what they must.
func (t *Tracker) Report(c *Census, serial uint64) {
	const afterAnyFlow = 1 << 63
	for number := range uint8(Shards) {
		t.order = Order{serial, afterAnyFlow + uint64(number)}
		t.enter(number)
		t.makeRoom(0)
		t.shedMemory()
		if len(t.shard.queue) > 0 { // the others are not this tracker's to write
			c.held[bytesHeld][number] = t.shard.memory
			c.held[openFlows][number] = len(t.shard.queue)
		}
	}
	c.Abstain()
	t.census = c
}

// Abstain stands for the Report of a tracker that has stopped.
func (c *Census) Abstain() { c.pending.Done() }

// exceeds reports whether the shard in hand may not hold so much.
func (t *Tracker) exceeds(of resource, amount int) bool {
	if amount <= t.shares[of] {
		return false
	}
	s := t.shard
	if s.census != t.census {
		t.awaitCensus()
		s.census = t.census
		for r := range numResources {
			s.quotas[r] = t.census.quota(r, s.number, t.bounds[r])
		}
	}
	return amount > s.quotas[of]
}

// awaitCensus waits for the trackers that are behind.
func (t *Tracker) awaitCensus() {
	if t.awaited != t.census {
		t.awaited = t.census
		t.options.BeforeWaiting(t.order)
		t.census.pending.Wait()
	}
}
