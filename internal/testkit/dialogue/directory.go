package dialogue

import (
	"strings"

	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

// directory has the protocols by which hosts find names, accounts, addresses and the time.
func directory() []Dialogue {
	query, response := DNSLookup()
	browse, announce := MDNSBrowse()
	askForTLS, grantTLS := LDAPStartTLS(0)
	askForLease, grantLease := DHCPLease()
	startTLS := []string{askForTLS, grantTLS, traffic.ClientHello("directory.example"), traffic.ServerHello("directory.example")}
	ping := []string{LDAPSearch(1, "", "Netlogon"), LDAPEntry(1, "", LDAPAttribute("netlogon", "toy")) + LDAPResult(1, 5, 0, "", "")}
	poll := []string{SNMPMessage(2, "public", SNMPPDU(0, 0)), SNMPMessage(2, "public", SNMPPDU(2, 0))}
	pollAsUser := []string{SNMPv3Message(3, "", SNMPPDU(0, 0)), SNMPv3Message(3, "", SNMPPDU(8, 0)), SNMPv3Message(3, "monitor", "")}
	download := []string{
		TFTPPacket(1, "boot.cfg", "octet"), TFTPBlock(1, strings.Repeat("setting\n", 64)), TFTPAck(1), TFTPBlock(2, "end\n"), TFTPAck(2),
	}
	return []Dialogue{
		{Name: "dns/udp", Protocol: "dns", UDP: true, Port: 53, Turns: []string{query, response}},
		{Name: "dns/tcp", Protocol: "dns", Port: 53, Turns: eachAfterItsSize(2, query, response)},
		{Name: "mdns", Protocol: "mdns", UDP: true, Port: 5353, Turns: []string{browse, "", announce}},
		{Name: "krb5/udp", Protocol: "krb5", UDP: true, Port: 88, Turns: KerberosLogin()},
		{Name: "krb5/tcp", Protocol: "krb5", Port: 88, Turns: eachAfterItsSize(4, KerberosLogin()...)},
		{Name: "ldap/tcp", Protocol: "ldap", Port: 389, Turns: LDAPSession()},
		{Name: "ldap/udp", Protocol: "ldap", UDP: true, Port: 389, Turns: ping},
		{Name: "ldap/starttls", Protocol: "tls", Port: 389, Turns: startTLS, Opening: 2},
		{Name: "snmp/v1", Protocol: "snmp", UDP: true, Port: 162, Turns: []string{SNMPMessage(1, "public", SNMPTrap(2)), ""}},
		{Name: "snmp/v2c", Protocol: "snmp", UDP: true, Port: 161, Turns: poll},
		{Name: "snmp/v3", Protocol: "snmp", UDP: true, Port: 161, Turns: pollAsUser},
		{Name: "dhcp", Protocol: "dhcp", UDP: true, Port: 67, Turns: []string{askForLease, grantLease}},
		{Name: "ntp", Protocol: "ntp", UDP: true, Port: 123, Turns: []string{NTPMessage(4, 3, 0, "INIT"), NTPMessage(4, 4, 1, "GPS\x00")}},
		{Name: "tftp", Protocol: "tftp", UDP: true, Port: 69, Turns: download},
	}
}

func eachAfterItsSize(width int, messages ...string) (turns []string) {
	for _, message := range messages {
		turns = append(turns, traffic.Sized(width, message))
	}
	return turns
}
