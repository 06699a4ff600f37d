package packet

import (
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids/internal/anomaly"
	"github.com/pinspot/pinspot/ids/internal/capture"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

// A fault is some frames, and all the events that they raise.
type fault struct {
	events string
	link   capture.LinkType
	frames []string
}

func zeros(n int) string { return string(make([]byte, n)) }

func inIP(address string, protocol Protocol, load string) string {
	host := netip.MustParseAddr(address)
	return string(traffic.IP(host, host, byte(protocol), []byte(load)))
}

func in4(protocol Protocol, load string) string { return inIP("10.0.0.1", protocol, load) }
func in6(protocol Protocol, load string) string { return inIP("::1", protocol, load) }

// patched returns a packet with other bytes at an offset.
func patched(packet string, at int, with string) string {
	return packet[:at] + with + packet[at+len(with):]
}

const emptyUDP = "\x00\x01\x00\x02\x00\x08\x00\x00"

func faults() []fault {
	return slices.Concat(linkFaults(), ipv4Faults(), ipv6Faults(), upperFaults(), tunnelFaults())
}

func raw(events string, frames ...string) fault { return fault{events, capture.LinkRaw, frames} }

func linkFaults() []fault {
	v4 := in4(UDP, emptyUDP)
	on := func(link capture.LinkType, events, frame string) fault { return fault{events, link, []string{frame}} }
	ether := func(events, rest string) fault { return on(capture.LinkEthernet, events, zeros(12)+rest) }
	arp := "\x08\x06\x00\x01\x08\x00\x06\x04\x00\x01" + zeros(20)
	nsh := "\x89\x4f\x00\x02\x02\x01path" + v4
	return []fault{
		ether("ethernet.pkt_too_small", "\x08"), ether("ethernet.unknown_ethertype", "\x12\x34"), ether("dce.pkt_too_small", "\x89\x03."),
		ether("ieee8021ah.header_too_small", "\x88\xe7."), ether("vntag.header_too_small", "\x89\x26."), ether("vlan.header_too_small", "\x81\x00."),
		ether("ethernet.unknown_ethertype vntag.unknown_type", "\x89\x26....\x12\x34"), ether("ethernet.unknown_ethertype vlan.unknown_type", "\x81\x00..\x12\x34"),
		ether("vlan.too_many_layers", strings.Repeat("\x81\x00..", 4)+"\x08\x00"+v4),
		ether("", arp), ether("arp.pkt_too_small", arp[:9]), ether("arp.invalid_pkt", arp[:29]), ether("arp.unsupported_hardware", patched(arp, 3, "\x06")),
		ether("arp.unsupported_protocol", patched(arp, 4, "\x86")), ether("arp.invalid_hardware_size", patched(arp, 6, "\x08")),
		ether("arp.invalid_protocol_size", patched(arp, 7, "\x10")), ether("arp.unsupported_opcode", patched(arp, 9, "\x05")),
		ether("mpls.header_too_small", "\x88\x47."), ether("mpls.pkt_too_small", "\x88\x47\x01\x00\x01\x40."), ether("mpls.unknown_payload_type", "\x88\x47\x01\x00\x01\x40...."),
		ether("mpls.bad_label_router_alert", "\x88\x47\x00\x00\x11\x40"+v4), ether("mpls.bad_label_implicit_null", "\x88\x47\x00\x00\x31\x40"+v4),
		ether("mpls.bad_label_reserved", "\x88\x47\x00\x00\x51\x40"+v4),
		ether("nsh.header_too_small", nsh[:9]), ether("nsh.unsupported_version", patched(nsh, 2, "\x40")), ether("nsh.bad_header_length", patched(nsh, 4, "\x01")),
		ether("nsh.reserved_type", patched(nsh, 4, "\x0f")), ether("nsh.unsupported_type", patched(nsh, 4, "\x03")), ether("nsh.unknown_payload", patched(nsh, 5, "\x09")),
		ether("pppoe.pkt_too_small", "\x88\x64\x11"), ether("pppoe.wrong_code", "\x88\x63\x11\x01"+zeros(4)), ether("pppoe.malformed_tags", "\x88\x63\x11\x09\x00\x00\x00\x04"),
		on(capture.LinkPPP, "ppp.pkt_too_small", "\xff\x03"), on(capture.LinkPPP, "ppp.ip4_pkt_too_small", "\x00\x21E"), on(capture.LinkPPP, "ppp.ip6_pkt_too_small", "\x57`"),
		on(capture.LinkPPP, "ppp.vju_pkt_too_small", "\x00\x2fE"), on(capture.LinkPPP, "ppp.unsup_proto", "\x00\x2b"), on(capture.LinkPPP, "ppp.wrong_type", "\x12\x35"),
		on(capture.LinkPPP, "", "\xc0\x21"), on(capture.LinkSLL, "sll.pkt_too_small", "."), on(capture.LinkSLL2, "sll2.pkt_too_small", "."),
		on(capture.LinkCiscoHDLC, "chdlc.pkt_too_small", "."), on(capture.LinkNull, "ltnull.pkt_too_small", "."), on(capture.LinkNull, "ltnull.unsupported_type", "\x07\x00\x00\x00."),
		raw("ipraw.invalid_ip_version", zeros(20)), ether("ipv4.wrong_ip_version", "\x08\x00"+zeros(20)), ether("ipv6.wrong_ip_version", "\x86\xdd"+zeros(40)),
	}
}

func ipv4Faults() []fault {
	v4 := in4(UDP, emptyUDP)
	with := func(events, options string) fault {
		return raw(events, patched(in4(UDP, options+emptyUDP), 0, string([]byte{0x45 + byte(len(options)/4)})))
	}
	piece := func(place string) string { return patched(in4(UDP, emptyUDP+zeros(8)), 6, place) }
	return []fault{
		raw("ipv4.pkt_too_small", v4[:19]), raw("ipv4.trunc_pkt", v4[:27]), raw("ipv4.hlen_too_small", patched(v4, 0, "\x44")),
		raw("ipv4.iplen_smaller_than_hlen", patched(v4, 3, "\x13")), raw("ipv4.icmpv6", in4(ICMPv6, zeros(8))),
		with("", "\x07\x07\x08....\x00"), with("ipv4.opt_pad_required", "\x94\x04.."), with("ipv4.opt_duplicate", "\x94\x04..\x94\x04.."),
		with("ipv4.opt_invalid", "\x63\x08......"), with("ipv4.opt_invalid_len", "\x07\x09......"), with("ipv4.opt_invalid_len", "\x88\x08......"),
		with("ipv4.opt_malformed", "\x07\x07\x05....\x00"), with("ipv4.opt_malformed", "\x44\x08\x09\x01...."), with("ipv4.opt_eol_required", "\x07\x07\x08....\x07"),
		with("", "\x86\x0adoi.\x01\x04\x00."+zeros(6)), with("ipv4.opt_malformed", "\x86\x0adoi.\x03\x04\x00."+zeros(6)),
		raw("", piece("\x20\x00"), piece("\x00\x02")), raw("ipv4.frag_overlap", piece("\x20\x00"), piece("\x00\x01")), raw("ipv4.frag_pkt_too_large", piece("\x1f\xfc")),
		raw("ipv4.frag_overlap ipv4.frag_ignored", slices.Repeat([]string{piece("\x20\x00")}, limit.MaxFragments+1)...),
	}
}

func ipv6Faults() []fault {
	// Each header is given without its first byte, which names the next.
	chain := func(kind Protocol, headers ...string) string {
		load := string([]byte{byte(UDP)}) + headers[len(headers)-1] + emptyUDP
		for _, header := range headers[:len(headers)-1] {
			load = string([]byte{byte(kind)}) + header + load
		}
		return in6(kind, load)
	}
	const alert, padding, route, integrity = "\x00\x05\x04....", "\x00\x01\x04....", "\x00\x02.....", "\x00\x00\x00spi."
	piece := func(place string, size int) string { return chain(fragmentHeader, "\x00"+place+"id.."+zeros(size)) }
	return []fault{
		raw("ipv6.pkt_too_small", in6(UDP, "")[:39]), raw("ipv6.trunc_pkt", in6(UDP, emptyUDP)[:47]), raw("ipv6.icmpv4", in6(ICMP, zeros(8))),
		raw("", in6(noNextHeader, "")), raw("ipv6.data_after_none_header", in6(noNextHeader, ".")), raw("ipv6.unknown_next_header", in6(99, "..")),
		raw("ipv6.trunc_exthdr", in6(routing, "\x11\x01......")), raw("ipv6.trunc_exthdr", in6(routing, "\x11"+route)),
		raw("", chain(hopByHop, alert)), raw("ipv6.exthdr_dupl_hh", chain(hopByHop, alert, alert)), raw("ipv6.hopopts_only_padding", chain(hopByHop, padding)),
		raw("", chain(destination, alert, alert)), raw("ipv6.exthdr_dupl_dh", chain(destination, alert, alert, alert)), raw("ipv6.dstopts_only_padding", chain(destination, padding)),
		raw("ipv6.hopopts_unknown_opt", chain(hopByHop, "\x00\x63\x04....")), raw("ipv6.dstopts_unknown_opt", chain(destination, "\x00\x63\x04....")),
		raw("ipv6.exthdr_invalid_optlen", chain(hopByHop, "\x00\x05\x05....")), raw("ipv6.zero_len_padn", chain(hopByHop, "\x00\x05\x02..\x01\x00")),
		raw("ipv6.exthdr_dupl_rh", chain(routing, route, route)), raw("ipv6.rh_type_0", chain(routing, zeros(7))),
		raw("ipv6.exthdr_dupl_ah", chain(authentication, integrity, integrity)), raw("ipv6.exthdr_ah_res_not_null", chain(authentication, "\x00..spi.")),
		raw("ipv6.exthdr_useless_fh", chain(fragmentHeader, zeros(7))), raw("ipv6.exthdr_dupl_fh ipv6.exthdr_useless_fh", chain(fragmentHeader, zeros(7), zeros(7))),
		raw("ipv6.fh_non_zero_reserved_field", chain(fragmentHeader, "\x01\x00\x01id..")), raw("ipv6.frag_invalid_length", piece("\x00\x01", 1)),
		raw("ipv6.frag_pkt_too_large", piece("\xff\xf8", 0)), raw("ipv6.frag_overlap", piece("\x00\x01", 8), piece("\x00\x09", 0)),
		raw("ipv6.frag_overlap ipv6.frag_ignored", slices.Repeat([]string{piece("\x00\x01", 0)}, limit.MaxFragments+1)...),
	}
}

func upperFaults() []fault {
	tcp := func(events string, words byte, options string) fault {
		return raw(events, in4(TCP, zeros(12)+string([]byte{words << 4})+zeros(7)+options))
	}
	icmp := func(events, start, rest string) fault { return raw(events, in4(ICMP, start+zeros(6)+rest)) }
	icmp6 := func(events, start, rest string) fault { return raw(events, in6(ICMPv6, start+zeros(6)+rest)) }
	return []fault{
		raw("tcp.pkt_too_small", in4(TCP, zeros(19))), tcp("tcp.hlen_too_small", 6, ""), tcp("tcp.invalid_optlen", 4, ""), tcp("", 6, "\x05\x02\x22\x02"),
		tcp("tcp.opt_invalid_len", 6, "\x02\x03.\x01"), tcp("tcp.opt_invalid_len", 6, "\x63\x05.."), tcp("tcp.opt_duplicate", 6, "\x04\x02\x04\x02"),
		tcp("tcp.opt_wscale_over_max", 6, "\x03\x03\x0f\x00"),
		raw("udp.hlen_too_small", in4(UDP, zeros(7))), raw("udp.len_invalid", in4(UDP, zeros(8))), raw("udp.pkt_too_small", in4(UDP, patched(emptyUDP, 5, "\x09"))),
		raw("sctp.pkt_too_small", in4(SCTP, zeros(11))), raw("esp.pkt_too_small", in4(ESP, zeros(7))),
		raw("icmpv4.pkt_too_small", in4(ICMP, zeros(7))), icmp("icmpv4.unknown_type", "\x63\x00", ""), icmp("icmpv4.unknown_code", "\x08\x01", ""),
		icmp("", "\x03\x03", in4(UDP, emptyUDP)), icmp("icmpv4.ipv4_trunc_pkt", "\x0b\x00", "E"), icmp("icmpv4.ipv4_trunc_pkt", "\x0d\x00", ""),
		icmp("icmpv4.ipv4_unknown_ver", "\x03\x03", zeros(20)), icmp("icmpv4.ipv4_emb_addr_mismatch", "\x03\x03", inIP("10.0.0.9", UDP, emptyUDP)),
		raw("icmpv6.pkt_too_small", in6(ICMPv6, zeros(7))), icmp6("icmpv6.unknown_type", "\x7f\x00", ""), icmp6("icmpv6.unassigned_type", "\x05\x00", ""),
		icmp6("icmpv6.experimentation_type", "\xc8\x00", ""), icmp6("icmpv6.unknown_code", "\x80\x01", ""), icmp6("", "\x9b\x80", ""),
		icmp6("icmpv6.ipv6_trunc_pkt", "\x01\x00", "`"), icmp6("icmpv6.ipv6_unknown_version", "\x02\x00", zeros(40)), icmp6("icmpv6.mld_message_with_invalid_hl", "\x82\x00", ""),
	}
}

func tunnelFaults() []fault {
	gre := func(events, header string) fault { return raw(events, in4(GRE, header)) }
	overUDP := func(events, port, load string) fault {
		return raw(events, string(traffic.Datagram("192.0.2.1:9", "192.0.2.2:"+port, load)))
	}
	v4 := in4(UDP, emptyUDP)
	nested := v4
	for range limit.MaxLayers / 2 {
		nested = in4(IPv4, nested)
	}
	return []fault{
		raw("too_many_layers", nested), raw("", in4(IPv4, "no packet")),
		raw("ipv6.ipv4_in_ipv6_too_small", in6(IPv4, "E")), raw("ipv6.ipv4_in_ipv6_wrong_version", in6(IPv4, zeros(20))),
		raw("ipv6.ipv6_in_ipv6_too_small", in6(IPv6, "`")), raw("ipv6.ipv6_in_ipv6_wrong_version", in6(IPv6, zeros(40))),
		gre("gre.pkt_too_small", "."), gre("gre.wrong_version", "\x00\x02\x08\x00"), gre("gre.version0_recur", "\x01\x00\x08\x00"), gre("gre.version0_flags", "\x00\x08\x08\x00"),
		gre("gre.version0_hdr_too_big", "\x20\x00\x08\x00"), gre("gre.version0_malformed_sre_hdr", "\x40\x00\x08\x00sum.\x08\x00\x00\x04"),
		gre("udp.len_invalid", "\x40\x00\x08\x00sum.\x08\x00\x00\x04next"+zeros(4)+in4(UDP, zeros(8))),
		gre("gre.version1_chksum", "\xa0\x01\x88\x0b"), gre("gre.version1_route", "\x60\x01\x88\x0b"), gre("gre.version1_ssr", "\x28\x01\x88\x0b"),
		gre("gre.version1_recur", "\x21\x01\x88\x0b"), gre("gre.version1_flags", "\x20\x09\x88\x0b"), gre("gre.version1_wrong_protocol", "\x20\x01\x08\x00"),
		gre("gre.version1_no_key", "\x00\x01\x88\x0b"), gre("gre.version1_hdr_too_big", "\x20\x01\x88\x0b"),
		gre("erspan.header_too_small", "\x10\x00\x88\xbeseq."), gre("erspan.unsupported_version", "\x10\x00\x88\xbeseq."+zeros(20)+"\x08\x00"+v4),
		gre("ipv4.trunc_pkt", "\x00\x00\x88\xbe"+zeros(12)+"\x08\x00"+v4[:27]),
		overUDP("vxlan.unknown_payload_type", "4789", "\x08"+zeros(19)+"\x12\x34"), overUDP("geneve.unknown_payload_type", "6081", "\x00\x00\x12\x34vni."),
		overUDP("", "3544", "other traffic on the port of a tunnel"),
	}
}

func decodeAll(f fault, demand anomaly.Demand) (packets []Packet) {
	d := newDecoder()
	d.Demand = demand
	for _, frame := range f.frames {
		packets = d.Decode(packets, &capture.Frame{Data: []byte(frame), Link: f.link}, 1)
	}
	return packets
}

func TestEachFaultRaisesItsEventsAndNoOthers(t *testing.T) {
	var tested anomaly.Set
	for _, f := range faults() {
		var raised anomaly.Set
		for _, p := range decodeAll(f, anomaly.Demand{Sought: anomaly.Decoder}) {
			raised.Take(&p.Events)
		}
		var names []string
		for event := range raised.All() {
			names = append(names, strings.TrimPrefix(event.String(), "decoder."))
		}
		if got := strings.Join(names, " "); got != f.events {
			t.Errorf("got %q, want %q, for %x", got, f.events, f.frames[0])
		}
		tested.Take(&raised)
	}
	for _, event := range anomaly.All() {
		if event.Kind() == anomaly.Decoder && tested.Has(event) == event.IsDormant() {
			t.Errorf("%s: raised is %t, and so is dormant", event, tested.Has(event))
		}
	}
}

func TestSeekingEventsChangesNoPacket(t *testing.T) {
	areAlike := func(a, b Packet) bool {
		return a.Tuple == b.Tuple && slices.Equal(a.Network, b.Network) && slices.Equal(a.Payload, b.Payload) && a.Events.IsEmpty()
	}
	random, all := rand.New(rand.NewPCG(1, 2)), faults()
	for range 30_000 {
		f := all[random.IntN(len(all))]
		f.frames = slices.Clone(f.frames[:min(len(f.frames), 2)])
		for range random.IntN(4) {
			frame := &f.frames[random.IntN(len(f.frames))]
			*frame = patched(*frame, random.IntN(len(*frame)), string([]byte{byte(random.IntN(256) >> random.IntN(8))}))
		}
		checked := slices.DeleteFunc(decodeAll(f, anomaly.Demand{Sought: anomaly.Decoder}), func(p Packet) bool { return p.IsHeadless() })
		if !slices.EqualFunc(decodeAll(f, anomaly.Demand{}), checked, areAlike) {
			t.Fatalf("the packets of %x differ", f.frames)
		}
	}
}
