package flow

import (
	"cmp"

	"github.com/pinspot/pinspot/ids/internal/anomaly"
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/packet"
)

// An Order places an inspection among those of all workers, whatever their number.
type Order struct {
	Serial uint64 // of the packet, or of the tick of the clock, that caused it
	Rank   uint64 // among what one tick causes
}

// Compare orders as cmp.Compare does.
func (o Order) Compare(other Order) int {
	return cmp.Or(cmp.Compare(o.Serial, other.Serial), cmp.Compare(o.Rank, other.Rank))
}

// A Cause is why there is an inspection without a packet.
type Cause uint8

// The causes.
const (
	Leftover Cause = iota // data that no packet will bring up
	Ending                // the connection has closed or timed out
	Switch                // another protocol takes over
)

// An Inspection is all that rules may look at, at one moment, in one direction of a flow.
// It is valid until the tracker is recycled.
type Inspection struct {
	Packet *packet.Packet // nil if it flushes data that no packet in this direction will bring up
	Flow   *Flow          // nil for a packet without one
	Order  Order
	Time   int64 // for the log
	Clock  int64 // for all that waits or expires

	Payload []byte // the packet's, unless it is encrypted
	Chunk   Chunk
	Views   []app.View

	Finished []app.Finished // transactions of either direction whose records are due

	Events anomaly.Set // those of the packet, or at the end those that no packet has brought up

	Counts     [2]Count
	StreamSize [2]uint32 // sequence numbers used; zero without a TCP session
	Parent     uint64    // the ID of the flow that announced this one, once that is known
	Protocol   *app.Protocol
	Guesses    Guesses
	Direction  app.Direction
	Cause      Cause
	Shard      uint8

	Elephant    [2]bool
	Established bool
	Closing     bool // a FIN has been sent, and the connection is not yet closed
	First       bool // the flow's first packet in this direction
	Recognised  bool // the first since the protocol was judged
	Foreign     bool // this direction did not look like the protocol
	InStream    bool // the payload is also in the stream, so a later chunk will hold it
	Ended       bool // the flow is over; there is nothing to inspect
}

// Interface returns the number of the one that the inspected data came on.
func (in *Inspection) Interface() uint8 {
	if in.Packet != nil {
		return in.Packet.Frame.Interface
	}
	return in.Flow.Interface
}

// Tuple returns who sent the inspected data to whom.
func (in *Inspection) Tuple() packet.Tuple {
	switch {
	case in.Packet != nil:
		return in.Packet.Tuple
	case in.Direction == app.ToClient:
		return in.Flow.Reversed()
	}
	return in.Flow.Tuple
}

// A Chunk is a stretch of reassembled stream, with some of what came before it.
type Chunk struct {
	Data   []byte // from the start of the current message, where that is still held
	Offset int64  // of Data in the stream
	Fresh  int32  // Data[Fresh:] has not been inspected before
	Seam   int32  // Data[Seam:] also spans the last cut, if that fell within a message
	Cut    bool   // by the snap length
	Other  *Chunk // the same with its urgent bytes, if it had any
}
