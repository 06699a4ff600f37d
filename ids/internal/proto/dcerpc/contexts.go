package dcerpc

import (
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

const (
	maxContexts  = 512 // twice what one bind can offer
	transferSize = 20  // of a transfer syntax
)

// A context is an interface that a client has offered, under a number that its requests then use.
type context struct {
	syntax
	id              uint16
	inFirstFragment bool

	// The bind that offered it, and where, which is all that the answer goes by.
	callID   uint32
	position uint8

	isAnswered     bool
	result, reason uint16
}

func (x *context) isRejected() bool { return x.isAnswered && x.result != 0 }

// contexts are those of one connection or pipe, oldest first.
type contexts []context

// offer reads a bind or an alter_context.
func (xs *contexts) offer(s *app.Session, p *pdu, inFirstFragment bool) (offered int, ok bool) {
	r := ordered(p.body, p.isLittle)
	r.Skip(8) // the sizes of fragments, and the group
	count := r.Uint8()
	r.Skip(3)
	for position := range count {
		x := context{id: r.Uint16(), inFirstFragment: inFirstFragment, callID: p.callID, position: position}
		transfers := int(r.Uint8())
		r.Skip(1)
		x.uuid = readUUID(&r)
		x.setVersion(r.Uint32())
		if !r.OK() {
			break
		}
		xs.add(s, x)
		offered++
		r.Skip(transfers * transferSize)
	}
	return offered, r.OK()
}

func (xs *contexts) add(s *app.Session, x context) {
	if len(*xs) == maxContexts {
		s.Hits[limit.Transactions]++
		oldest := max(slices.IndexFunc(*xs, func(other context) bool { return other.isRejected() }), 0)
		*xs = slices.Delete(*xs, oldest, oldest+1)
	}
	*xs = append(*xs, x)
}

// offeredBy returns the contexts of the latest bind with an id.
func (xs contexts) offeredBy(callID uint32) contexts {
	end := len(xs)
	for end > 0 && xs[end-1].callID != callID {
		end--
	}
	start := end
	for start > 0 && xs[start-1].callID == callID {
		start--
		if xs[start].position == 0 {
			break
		}
	}
	return xs[start:end]
}

// answer reads the reply to a bind. A bind_nak rejects all that was offered.
func (xs contexts) answer(p *pdu) (ok bool) {
	const resultSize, providerRejection = 4 + transferSize, 2
	offered := xs.offeredBy(p.callID)
	r := ordered(p.body, p.isLittle)
	if p.kind == bindNak {
		reason := r.Uint16()
		for i := range offered {
			offered[i].isAnswered, offered[i].result, offered[i].reason = true, providerRejection, reason
		}
		return r.OK()
	}
	r.Skip(8)
	r.Sized(2)                           // the server's address
	r.Skip(-(len(p.body) - r.Len()) & 3) // padding
	count := r.Uint8()
	r.Skip(3)
	for i := range offered {
		x, results := &offered[i], r
		results.Skip(int(x.position) * resultSize)
		x.result, x.reason = results.Uint16(), results.Uint16()
		x.isAnswered = x.position < count && results.OK()
	}
	return r.OK()
}

// lookUp returns the latest context with a number. One that was rejected does not displace one that was not.
func (xs contexts) lookUp(id uint16) (found context) {
	for _, x := range slices.Backward(xs) {
		switch {
		case x.id != id:
		case !x.isRejected():
			return x
		case !found.isAnswered:
			found = x
		}
	}
	return found
}
