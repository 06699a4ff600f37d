package dns

import (
	"strconv"
	"strings"
)

// A Type is that of a question or a resource record.
type Type uint16

// The types whose data is read.
const (
	A     Type = 1
	NS    Type = 2
	CNAME Type = 5
	SOA   Type = 6
	NULL  Type = 10
	PTR   Type = 12
	MX    Type = 15
	TXT   Type = 16
	AAAA  Type = 28
	SRV   Type = 33
	DNAME Type = 39
	OPT   Type = 41
	SSHFP Type = 44
)

// typeNames has those of IANA's names that Suricata knows. Programs that read its log expect a number for the rest.
var typeNames = []string{
	1: "A", "NS", "MD", "MF", "CNAME", "SOA", "MB", "MG", "MR", "NULL",
	11: "WKS", "PTR", "HINFO", "MINFO", "MX", "TXT", "RP", "AFSDB", "X25", "ISDN",
	21: "RT", "NSAP", "NSAPPTR", "SIG", "KEY", "PX", "GPOS", "AAAA", "LOC", "NXT",
	33: "SRV", "ATMA", "NAPTR", "KX", "CERT", "A6", "DNAME",
	41: "OPT", "APL", "DS", "SSHFP", "IPSECKEY", "RRSIG", "NSEC", "DNSKEY", "DHCID", "NSEC3", "NSEC3PARAM", "TLSA",
	55: "HIP", 59: "CDS", "CDNSKEY", 65: "HTTPS", 99: "SPF", 249: "TKEY", "TSIG", 254: "MAILA", "ANY", "URI",
}

var codeNames = []string{
	0: "NOERROR", "FORMERR", "SERVFAIL", "NXDOMAIN", "NOTIMP", "REFUSED", "YXDOMAIN", "YXRRSET", "NXRRSET", "NOTAUTH", "NOTZONE",
	16: "BADVERS", "BADKEY", "BADTIME", "BADMODE", "BADNAME", "BADALG", "BADTRUNC",
}

func (t Type) String() string { return nameOf(typeNames, int(t)) }

func nameOf(names []string, number int) string {
	if number < len(names) && names[number] != "" {
		return names[number]
	}
	return strconv.Itoa(number)
}

// forRules returns the number of each name.
func forRules(names []string) map[string]uint64 {
	numbers := map[string]uint64{}
	for number, name := range names {
		if name != "" {
			numbers[strings.ToLower(name)] = uint64(number)
		}
	}
	return numbers
}
