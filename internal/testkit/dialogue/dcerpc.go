package dialogue

import (
	"encoding/hex"
	"slices"
	"strings"
)

// Interfaces of Windows.
const (
	ServerService  = "4b324fc8-1670-01d3-1278-5a47bf6ee188"
	ServiceControl = "367abb81-9844-35f1-ad32-98f038001003"
)

const ndr = "8a885d04-1ceb-11c9-9fe8-08002b104860"

// A DCERPC makes the PDUs of one call.
type DCERPC struct {
	ID        int
	BigEndian bool
	Flags     byte   // 0 for a PDU that is both the first fragment and the last
	Object    string // a UUID
	AuthLevel byte   // 0 for no trailer
}

// The flags of fragments.
const (
	FirstFragment  = 0x01
	LastFragment   = 0x02
	MiddleFragment = 0x10 // a flag that means something else, since 0 stands for both of the others
)

func (d DCERPC) number(width, value int) string {
	data := []byte(littleEndian(width, value))
	if d.BigEndian {
		slices.Reverse(data)
	}
	return string(data)
}

func (d DCERPC) uuid(text string) string {
	id, _ := hex.DecodeString(strings.ReplaceAll(text, "-", "")) // the callers have constants
	if !d.BigEndian {
		slices.Reverse(id[:4])
		slices.Reverse(id[4:6])
		slices.Reverse(id[6:8])
	}
	return string(id)
}

func (d DCERPC) representation() string {
	if d.BigEndian {
		return "\x00\x00\x00"
	}
	return "\x10\x00\x00"
}

// PDU returns one of any type.
func (d DCERPC) PDU(kind byte, body string) string {
	const hasObject, verifierSize = 0x80, 16
	flags, authSize := d.Flags, 0
	if flags == 0 {
		flags = FirstFragment | LastFragment
	}
	if d.Object != "" {
		flags |= hasObject
	}
	if d.AuthLevel != 0 {
		padding := -len(body) & 3
		body += zeroes(padding) + string([]byte{10, d.AuthLevel, byte(padding)}) + zeroes(5) + strings.Repeat("v", verifierSize)
		authSize = verifierSize
	}
	header := string([]byte{5, 0, kind, flags}) + d.representation() + "\x00"
	return header + d.number(2, 16+len(body)) + d.number(2, authSize) + d.number(4, d.ID) + body
}

func (d DCERPC) sizes() string { return d.number(2, 4280) + d.number(2, 4280) + zeroes(4) }

func (d DCERPC) offer(context int, interfaces []string) string {
	body := []string{d.sizes(), littleEndian(4, len(interfaces))}
	for i, id := range interfaces {
		body = append(body, d.number(2, context+i), "\x01\x00", d.uuid(id), d.number(4, 3), d.uuid(ndr), d.number(4, 2))
	}
	return strings.Join(body, "")
}

// Bind offers version 3.0 of some interfaces, as the contexts from 0 on.
func (d DCERPC) Bind(interfaces ...string) string { return d.PDU(11, d.offer(0, interfaces)) }

// Alter offers one more.
func (d DCERPC) Alter(context int, id string) string {
	return d.PDU(14, d.offer(context, []string{id}))
}

func (d DCERPC) answer(results []int) string {
	body := []string{d.sizes(), d.number(2, 4), "135\x00", zeroes(2), littleEndian(4, len(results))}
	for _, result := range results {
		body = append(body, d.number(2, result), zeroes(2), d.uuid(ndr), d.number(4, 2))
	}
	return strings.Join(body, "")
}

// BindAck answers a bind, with 0 for each context that is accepted.
func (d DCERPC) BindAck(results ...int) string { return d.PDU(12, d.answer(results)) }

// AlterAck answers Alter.
func (d DCERPC) AlterAck(result int) string { return d.PDU(15, d.answer([]int{result})) }

// Request calls an operation.
func (d DCERPC) Request(context, operation int, stub string) string {
	body := d.number(4, len(stub)) + d.number(2, context) + d.number(2, operation)
	if d.Object != "" {
		body += d.uuid(d.Object)
	}
	return d.PDU(0, body+stub)
}

// Response answers a request.
func (d DCERPC) Response(stub string) string { return d.PDU(2, d.number(4, len(stub))+zeroes(4)+stub) }

// Datagram returns a PDU without a connection, for operation 15 of ServerService.
func (d DCERPC) Datagram(kind byte, fragment int, stub string) string {
	const isLast, isFragment = 0x02, 0x04
	var flags byte
	if d.Flags != 0 {
		flags = isFragment | d.Flags&isLast
	}
	return string([]byte{4, kind, flags, 0}) + d.representation() + zeroes(17) + d.uuid(ServerService) + d.uuid(ndr) + zeroes(4) +
		d.number(4, 3) + d.number(4, d.ID) + d.number(2, 15) + "\xff\xff\xff\xff" + d.number(2, len(stub)) + d.number(2, fragment) + zeroes(2) + stub
}

// DCERPCSession binds two interfaces, and calls each.
func DCERPCSession() []string {
	return []string{
		DCERPC{ID: 1}.Bind(ServerService), DCERPC{ID: 1}.BindAck(0),
		DCERPC{ID: 2}.Request(0, 15, "\x01\x02\x00\x00list the shares"), DCERPC{ID: 2}.Response("public"),
		DCERPC{ID: 3}.Alter(1, ServiceControl), DCERPC{ID: 3}.AlterAck(0),
		DCERPC{ID: 4, Flags: FirstFragment}.Request(1, 6, "ask for the st") + DCERPC{ID: 4, Flags: LastFragment}.Request(1, 6, "atus"),
		DCERPC{ID: 4}.Response("running"),
	}
}

// DCERPCDatagrams is one call on UDP.
func DCERPCDatagrams() []string {
	return []string{DCERPC{ID: 1}.Datagram(0, 0, "by datagram"), DCERPC{ID: 1}.Datagram(2, 0, "an answer")}
}
