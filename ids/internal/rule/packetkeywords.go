package rule

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/packet"
)

// packetKeywords test a packet, its flow, or what was odd about them.
var packetKeywords = keywordTable{
	// Packet headers.
	"dsize":       compare(PayloadSize, 16),
	"ttl":         compare(TTL, 8),
	"id":          compare(IPID, 16),
	"fragoffset":  compare(FragmentOffset, 16),
	"seq":         compare(TCPSeq, 32),
	"tcp.seq":     compare(TCPSeq, 32),
	"ack":         compare(TCPAck, 32),
	"tcp.ack":     compare(TCPAck, 32),
	"window":      compare(TCPWindow, 16),
	"tcp.window":  compare(TCPWindow, 16),
	"itype":       compare(ICMPType, 8),
	"icode":       compare(ICMPCode, 8),
	"icmp_id":     compare(ICMPID, 16),
	"icmp_seq":    compare(ICMPSeq, 16),
	"flags":       valued((*parser).flags),
	"tcp.flags":   valued((*parser).flags),
	"fragbits":    valued((*parser).fragmentBits),
	"ip_proto":    valued((*parser).ipProtocol),
	"ipopts":      valued((*parser).ipOption),
	"tos":         valued((*parser).tos),
	"sameip":      bare(func(p *parser) error { p.require(SameAddress, true); return nil }),
	"l3_proto":    valued((*parser).ipVersion),
	"tcp.mss":     compare(SegmentSize, 16),
	"tcp.wscale":  compare(WindowScale, 8),
	"icmpv6.mtu":  compare(ICMPMTU, 32),
	"vlan.layers": compare(VLANLayers, 8),
	"vlan.id":     valued((*parser).vlanID),
	"rpc":         valued((*parser).rpc),

	// Checksums.
	"ipv4-csum":   checksum(packet.IPv4, 4),
	"tcpv4-csum":  checksum(packet.TCP, 4),
	"tcpv6-csum":  checksum(packet.TCP, 6),
	"udpv4-csum":  checksum(packet.UDP, 4),
	"udpv6-csum":  checksum(packet.UDP, 6),
	"icmpv4-csum": checksum(packet.ICMP, 4),
	"icmpv6-csum": checksum(packet.ICMPv6, 6),

	// Flows.
	"flow":                valued((*parser).flow),
	"flow.age":            compare(FlowAge, 32),
	"flow.pkts":           eachWay(FlowPackets),
	"flow.bytes":          eachWay(FlowBytes),
	"stream_size":         eachWay(StreamSize),
	"app-layer-protocol":  valued((*parser).appProtocol),
	"flow.pkts_toserver":  oneWay(FlowPackets, app.Requests),
	"flow.pkts_toclient":  oneWay(FlowPackets, app.Replies),
	"flow.bytes_toserver": oneWay(FlowBytes, app.Requests),
	"flow.bytes_toclient": oneWay(FlowBytes, app.Replies),
	"flow.elephant":       valued((*parser).elephant),
	"tcp.session":         valued((*parser).tcpSession),

	// Events.
	"app-layer-event": valued((*parser).appEvent),
	"decode-event":    packetEvent("decoder."),
	"stream-event":    packetEvent("stream."),
	"engine-event":    packetEvent(""),
}
