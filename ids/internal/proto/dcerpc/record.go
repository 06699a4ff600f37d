package dcerpc

import (
	"net/netip"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/wire"
)

// The major versions of the protocol.
const (
	connectionless = 4
	connected      = 5
)

// A Record is a call. Suricata lays it out in one way for each carrier.
type Record struct {
	Request    string    `json:"request"`
	Response   string    `json:"response"`
	Operation  *uint16   `json:"opnum,omitempty"` // in a pipe
	Sent       *stubSize `json:"req,omitempty"`
	Interfaces []offer   `json:"interfaces,omitempty"`
	Received   *stubSize `json:"res,omitempty"`
	CallID     *uint32   `json:"call_id,omitempty"`
	Activity   string    `json:"activityuuid,omitempty"`
	Sequence   *uint32   `json:"seqnum,omitempty"`
	Version    string    `json:"rpc_version,omitempty"`
}

type stubSize struct {
	Operation *uint16 `json:"opnum,omitempty"`
	Fragments uint32  `json:"frag_cnt"`
	Size      uint32  `json:"stub_data_size"`
}

type offer struct {
	UUID    string  `json:"uuid"`
	Version string  `json:"version"`
	Result  *uint16 `json:"ack_result,omitempty"`
	Reason  *uint16 `json:"ack_reason,omitempty"` // in a pipe
}

// Subject implements app.Record.
func (r *Record) Subject(netip.Addr) string {
	if len(r.Interfaces) == 0 {
		return ""
	}
	return r.Interfaces[0].UUID
}

func newRecord(view *app.View, _ app.Direction) app.Record {
	r := recordOf(view.Fields)
	if r == nil {
		return nil
	}
	for i := range r.Interfaces {
		r.Interfaces[i].Reason = nil
	}
	return r
}

// PipeRecord returns the record of a transaction of an Envelope, or nil if it is no call.
func PipeRecord(view *app.View) *Record {
	r := recordOf(view.Fields)
	if r == nil {
		return nil
	}
	r.Version = ""
	if r.Sent != nil {
		r.Operation, r.Sent.Operation = r.Sent.Operation, nil
	}
	if r.Operation != nil && len(r.Interfaces) > 0 {
		r.Interfaces[0].Result, r.Interfaces[0].Reason = nil, nil
	}
	return r
}

// latest returns a reader of a buffer's last value in either direction.
func latest(fields app.Fields, buffer *app.Buffer) wire.Reader {
	for _, field := range slices.Backward(fields) {
		if field.Buffer == buffer {
			return wire.Big(field.Data)
		}
	}
	return wire.Reader{}
}

func (c *call) describe(major, minor uint8) {
	data := append(c.tx.Reserve(6+len(c.activity)), major, minor)
	c.tx.Add(callBuffer, c.dir, append(be.AppendUint32(data, c.id), c.activity[:]...))
}

func recordOf(fields app.Fields) *Record {
	call := latest(fields, callBuffer)
	major, minor, id := call.Uint8(), call.Uint8(), call.Uint32()
	if !call.OK() {
		return nil
	}
	r := &Record{Version: dotted(uint16(major), uint16(minor)), Interfaces: offersIn(latest(fields, contextsBuffer))}
	if major == connected {
		r.CallID = &id
	} else {
		r.Sequence, r.Activity = &id, readUUID(&call).String()
	}

	r.Request, r.Sent = halfIn(latest(fields, requestBuffer), "REQUEST_LOST")
	r.Response, r.Received = halfIn(latest(fields, replyBuffer), "UNREPLIED")
	if operation := latest(fields, &operationNumber.Buffer); operation.Len() > 0 {
		if r.Sent == nil { // more fragments are to come
			r.Request, r.Sent = request.String(), new(stubSize)
		}
		r.Sent.Operation = new(operation.Uint16())
	}
	return r
}

func (c *call) describeHalf(buffer *app.Buffer, dir app.Direction, h *half) {
	if h.fragments > 0 {
		data := append(c.tx.Reserve(9), byte(h.kind))
		c.tx.Add(buffer, dir, be.AppendUint32(be.AppendUint32(data, uint32(h.fragments)), uint32(h.size)))
	}
}

func halfIn(r wire.Reader, absent string) (name string, size *stubSize) {
	k := kind(r.Uint8())
	if !r.OK() {
		return absent, nil
	}
	if k == request || k == response {
		size = &stubSize{Fragments: r.Uint32(), Size: r.Uint32()}
	}
	return k.String(), size
}

func (c *call) describeContexts(dir app.Direction, xs contexts) {
	const describedSize = len(uuid{}) + 9
	data := c.tx.Reserve(len(xs) * describedSize)
	for _, x := range xs {
		data = append(append(data, x.uuid[:]...), byteOf(x.isAnswered))
		for _, number := range [...]uint16{x.major, x.minor, x.result, x.reason} {
			data = be.AppendUint16(data, number)
		}
	}
	c.tx.Add(contextsBuffer, dir, data)
}

func offersIn(r wire.Reader) (offers []offer) {
	for r.Len() > 0 {
		id, isAnswered := readUUID(&r), r.Uint8() == 1
		o := offer{UUID: id.String(), Version: dotted(r.Uint16(), r.Uint16())}
		result, reason := r.Uint16(), r.Uint16()
		if isAnswered {
			o.Result, o.Reason = &result, &reason
		}
		offers = append(offers, o)
	}
	return offers
}
