package proto

import (
	"bytes"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// withUnparsed names the commonest flows that no probe takes: those of protocols without a parser, and those on a
// protocol's port that were joined late or do not look like it. The names only go into the count of such flows, so a port
// is evidence enough.
func withUnparsed(t *app.Table) *app.Table {
	t.Unparsed = []app.Sign{
		{Name: "quic", Datagram: isQUIC},
		{Name: "bittorrent", Stream: opensWith("\x13BitTorr")},
		{Name: "telnet", Stream: onPort(23)},
		{Name: "dhcpv6", Datagram: onPort(547)},
		{Name: "tftp", Datagram: onPort(69)},
		{Name: "krb5", Stream: onPort(88), Datagram: onPort(88)},
		{Name: "ntp", Datagram: onPort(123)},
		{Name: "netbios", Datagram: onPort(137, 138)},
		{Name: "snmp", Datagram: onPort(161, 162)},
		{Name: "ldap", Stream: onPort(389, 3268), Datagram: onPort(389)},
		{Name: "ike", Datagram: onPort(500, 4500)},
		{Name: "modbus", Stream: onPort(502)},
		{Name: "mqtt", Stream: onPort(1883)},
		{Name: "ssdp", Datagram: onPort(1900)},
		{Name: "nfs", Stream: onPort(2049), Datagram: onPort(2049)},
		{Name: "rdp", Stream: onPort(3389)},
		{Name: "llmnr", Datagram: onPort(5355)},
	}
	return t
}

func opensWith(start string) func([]byte, app.Ports) bool {
	return func(data []byte, _ app.Ports) bool { return bytes.HasPrefix(data, []byte(start)) }
}

func onPort(numbers ...uint16) func([]byte, app.Ports) bool {
	return func(_ []byte, ports app.Ports) bool { return slices.ContainsFunc(numbers, ports.Has) }
}

func isQUIC(data []byte, ports app.Ports) bool {
	const longHeader, usualPort = 0xc0, 443
	const version1, version2 = "\x00\x00\x00\x01", "\x6b\x33\x43\xcf"
	isOpening := data[0]&longHeader == longHeader && (bytes.HasPrefix(data[1:], []byte(version1)) || bytes.HasPrefix(data[1:], []byte(version2)))
	return isOpening || ports.Has(usualPort)
}
