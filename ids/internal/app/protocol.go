// Package app is the vocabulary that protocol parsers share with rules: protocols, the named
// buffers that rules inspect, and the transactions that hold them.
package app

// A Direction says which way data travels.
type Direction uint8

// The two directions.
const (
	ToServer Direction = iota
	ToClient
)

// Directions lists both.
var Directions = [...]Direction{ToServer, ToClient}

// Other returns the opposite direction.
func (d Direction) Other() Direction { return d ^ 1 }

func (d Direction) String() string { return [...]string{"to_server", "to_client"}[d] }

// Ways is a set of directions.
type Ways uint8

// The sets of directions that are not empty.
const (
	Requests Ways = 1 << ToServer
	Replies  Ways = 1 << ToClient
	BothWays      = Requests | Replies
)

// Has reports whether d is in the set.
func (w Ways) Has(d Direction) bool { return w&(1<<d) != 0 }

// A Protocol is an application protocol.
type Protocol uint8

// The protocols.
const (
	Unknown Protocol = iota // too little has been seen
	Failed                  // none of those below
	HTTP
	TLS
	DNS
	SMTP
	FTP
	FTPData
	SSH
	SMB
	DCERPC
	NumProtocols
)

var protocolNames = [NumProtocols]string{"unknown", "failed", "http", "tls", "dns", "smtp", "ftp", "ftp-data", "ssh", "smb", "dcerpc"}

func (p Protocol) String() string { return protocolNames[p] }

// Known reports whether p is a protocol that was recognised.
func (p Protocol) Known() bool { return p > Failed }

// ProtocolNamed returns the protocol that rules know by name.
func ProtocolNamed(name string) (Protocol, bool) {
	switch name {
	case "http1":
		return HTTP, true
	case "ssl":
		return TLS, true
	}
	for p, known := range protocolNames {
		if known == name {
			return Protocol(p), true
		}
	}
	return Unknown, false
}

// Protocols is a set of protocols.
type Protocols uint16

// AnyProtocol holds every protocol, known or not.
const AnyProtocol = ^Protocols(0)

// Only returns the set that holds just p.
func (p Protocol) Only() Protocols { return 1 << p }

// Has reports whether p is in the set.
func (s Protocols) Has(p Protocol) bool { return s&p.Only() != 0 }
