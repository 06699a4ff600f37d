package rule

// packetKeywords test a packet, its flow, or what was odd about them.
var packetKeywords = keywordTable{
	// Packet headers.
	"dsize":      compare(PayloadSize, 16),
	"ttl":        compare(TTL, 8),
	"id":         compare(IPID, 16),
	"fragoffset": compare(FragmentOffset, 16),
	"seq":        compare(TCPSeq, 32),
	"tcp.seq":    compare(TCPSeq, 32),
	"ack":        compare(TCPAck, 32),
	"tcp.ack":    compare(TCPAck, 32),
	"window":     compare(TCPWindow, 16),
	"tcp.window": compare(TCPWindow, 16),
	"itype":      compare(ICMPType, 8),
	"icode":      compare(ICMPCode, 8),
	"icmp_id":    compare(ICMPID, 16),
	"icmp_seq":   compare(ICMPSeq, 16),
	"flags":      valued((*parser).flags),
	"tcp.flags":  valued((*parser).flags),
	"fragbits":   valued((*parser).fragmentBits),
	"ip_proto":   valued((*parser).ipProtocol),
	"ipopts":     valued((*parser).ipOption),
	"tos":        valued((*parser).tos),
	"sameip":     bare(func(p *parser) error { p.require(SameAddress, true); return nil }),

	// Flows.
	"flow":               valued((*parser).flow),
	"flow.age":           compare(FlowAge, 32),
	"flow.pkts":          eachWay(FlowPackets),
	"flow.bytes":         eachWay(FlowBytes),
	"stream_size":        eachWay(StreamSize),
	"app-layer-protocol": valued((*parser).appProtocol),
	"app-layer-event":    valued((*parser).appEvent),
}
