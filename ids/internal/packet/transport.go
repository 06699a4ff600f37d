package packet

import "github.com/pinspot/pinspot/ids/internal/anomaly"

const (
	tcpHeaderSize  = 20
	udpHeaderSize  = 8
	icmpHeaderSize = 8
	sctpHeaderSize = 12
	espHeaderSize  = 8
)

// transport leaves a packet whose header is malformed to the rules for IP.
func (d *Decoder) transport(p *Packet, data []byte) bool {
	switch p.Protocol {
	case TCP:
		return d.tcp(p, data)
	case UDP:
		return d.udp(p, data)
	case ICMP, ICMPv6:
		return d.icmp(p, data)
	case SCTP:
		return d.fixedHeader(p, data, sctpHeaderSize) || d.refuse(anomaly.SCTPTooSmall)
	case ESP:
		return d.fixedHeader(p, data, espHeaderSize) || d.refuse(anomaly.ESPTooSmall)
	}
	return d.ipTunnel(p, data)
}

// divide takes a header and its payload from data, of which the snap length may have taken some before end.
func (p *Packet) divide(data []byte, headerSize, end int) {
	p.Transport = data[:min(headerSize, len(data))]
	p.Payload = data[len(p.Transport):min(end, len(data))]
	p.Missing = int32(end - headerSize - len(p.Payload))
	if p.Protocol.HasPorts() {
		p.SrcPort, p.DstPort = be.Uint16(data), be.Uint16(data[2:])
	}
}

func (d *Decoder) fixedHeader(p *Packet, data []byte, size int) bool {
	if len(data) < size {
		return false
	}
	p.divide(data, size, len(data)+d.missing)
	return true
}

func (d *Decoder) tcp(p *Packet, data []byte) bool {
	if len(data) < tcpHeaderSize {
		return d.refuse(anomaly.TCPTooSmall)
	}
	size, end := int(data[12]>>4)*4, len(data)+d.missing
	switch {
	case size > end:
		return d.refuse(anomaly.TCPHeaderLengthTooSmall)
	case size < tcpHeaderSize:
		return d.refuse(anomaly.TCPInvalidOptionLength)
	}
	p.divide(data, size, end)
	if d.checks {
		d.checkTCPOptions(p.Transport[tcpHeaderSize:])
	}
	return true
}

func (d *Decoder) udp(p *Packet, data []byte) bool {
	if len(data) < udpHeaderSize {
		return d.refuse(anomaly.UDPHeaderLengthTooSmall)
	}
	end := int(be.Uint16(data[4:]))
	switch {
	case end > len(data)+d.missing:
		return d.refuse(anomaly.UDPTooSmall)
	case end < udpHeaderSize:
		return d.refuse(anomaly.UDPLengthInvalid)
	}
	p.divide(data, udpHeaderSize, end)
	d.udpTunnel(p)
	return true
}
