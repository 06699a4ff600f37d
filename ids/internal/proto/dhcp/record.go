package dhcp

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// A record is one message. Of an option that comes twice, it has the last.
type record struct {
	Operation string  `json:"type"`
	ID        uint32  `json:"id"`
	Hardware  string  `json:"client_mac"`
	Assigned  string  `json:"assigned_ip"`
	Type      string  `json:"dhcp_type,omitempty"`
	ClientID  string  `json:"client_id,omitempty"`
	HostName  string  `json:"hostname,omitempty"`
	Renewal   *uint64 `json:"renewal_time,omitempty"`

	// These are in the extended form.
	Client      string   `json:"client_ip,omitempty"`
	Relay       string   `json:"relay_ip,omitempty"`
	NextServer  string   `json:"next_server_ip,omitempty"`
	Requested   string   `json:"requested_ip,omitempty"`
	Lease       *uint64  `json:"lease_time,omitempty"`
	Rebinding   *uint64  `json:"rebinding_time,omitempty"`
	Mask        string   `json:"subnet_mask,omitempty"`
	Routers     []string `json:"routers,omitempty"`
	NameServers []string `json:"dns_servers,omitempty"`
	Parameters  []string `json:"params,omitempty"`
	VendorClass string   `json:"vendor_class_identifier,omitempty"`
}

var (
	operationNames = map[uint8]string{request: "request", reply: "reply"}
	typeNames      = map[uint8]string{1: "discover", 2: "offer", 3: "request", 4: "decline", 5: "ack", 6: "nak", 7: "release", 8: "inform"}

	// parameterNames has the options that Suricata lists, when a client asks for them.
	parameterNames = map[uint8]string{
		1: "subnet_mask", 3: "router", 6: "dns_server", 15: "domain", 35: "arp_timeout", 42: "ntp_server",
		66: "tftp_server_name", 150: "tftp_server_ip",
	}
)

func newRecord(view *app.View, dir app.Direction) app.Record {
	m := message(view.Fields.Get(messageBuffer, dir))
	if m == nil {
		return nil
	}
	r := &record{
		Operation: cmp.Or(operationNames[m.operation()], "<unknown>"),
		ID:        m.id(),
		Hardware:  app.HexPairs(m.hardwareAddress()),
		Assigned:  addressText(m.address(assignedAt)),
	}
	m.eachOption(r.addOption)
	if !view.Settings().IsOn(extendedLog) {
		return r
	}
	r.Client = addressText(m.address(clientAt))
	if m.operation() == reply {
		r.Relay, r.NextServer = addressText(m.address(relayAt)), addressText(m.address(nextServerAt))
	}
	m.eachOption(r.addExtendedOption)
	return r
}

func (r *record) addOption(code option, value []byte) {
	switch {
	case len(value) == 0:
	case code == typeOption:
		r.Type = cmp.Or(typeNames[value[0]], "unknown")
	case code == clientIDOption:
		r.ClientID = app.HexPairs(value[1:]) // without its type
	case code == hostNameOption:
		r.HostName = app.Text(value)
	case code == renewalOption:
		r.Renewal = timeIn(value)
	}
}

func (r *record) addExtendedOption(code option, value []byte) {
	switch code {
	case requestedOption:
		r.Requested = addressText(value)
	case leaseOption:
		r.Lease = timeIn(value)
	case rebindingOption:
		r.Rebinding = timeIn(value)
	case maskOption:
		r.Mask = addressText(value)
	case routersOption:
		r.Routers = addressTexts(value)
	case nameServersOption:
		r.NameServers = addressTexts(value)
	case parametersOption:
		r.Parameters = parameterTexts(value)
	case vendorClassOption:
		r.VendorClass = app.Text(value)
	}
}

func timeIn(value []byte) *uint64 {
	if len(value) != timeSize {
		return nil
	}
	return new(app.NumberIn(value))
}

func addressText(value []byte) string {
	if len(value) != addressSize {
		return ""
	}
	return netip.AddrFrom4([addressSize]byte(value)).String()
}

func addressTexts(list []byte) (texts []string) {
	for value := range slices.Chunk(list[:len(list)/addressSize*addressSize], addressSize) {
		texts = append(texts, addressText(value))
	}
	return texts
}

func parameterTexts(codes []byte) (texts []string) {
	for _, code := range codes {
		if name, ok := parameterNames[code]; ok {
			texts = append(texts, name)
		}
	}
	return texts
}

// Subject returns the client's name, or else its hardware address.
func (r *record) Subject(netip.Addr) string { return cmp.Or(r.HostName, r.Hardware) }
