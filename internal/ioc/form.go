package ioc

import "strings"

// A Form says how a text spells an indicator. Forms combine, and zero is the indicator as it stands.
type Form uint32

// The forms, with the outer ones first.
const (
	Base64 Form = 1 << iota
	UTF16LE
	UTF16BE
	UTF8 // in a file that began as UTF-16
	QuotedPrintable
	JSON // or any other escape with a backslash
	XML
	Percent
	Plus // for a space
	DNSWire
	DNSLog
	Separated // hex with a sign between its bytes

	Punycode
	OtherScheme
	NoScheme
	DefaultPort
	HostAndPath // in two fields
	NoPort
	OtherNotation // of an address
	InNetwork
	Padded

	FileName
	FileMD5
	FileSHA1
	FileSHA256
)

var formNames = strings.Fields(`base64 utf-16le utf-16be utf-8 quoted-printable json xml percent plus dns-wire dns-log separated
	punycode other-scheme no-scheme default-port host-and-path no-port other-notation in-network padded
	file-name file-md5 file-sha1 file-sha256`)

// String returns "plain", or the likes of "base64+utf-16le".
func (f Form) String() string {
	if f == 0 {
		return "plain"
	}
	var names []string
	for i, name := range formNames {
		if f&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, "+")
}
