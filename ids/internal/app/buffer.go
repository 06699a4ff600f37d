package app

// A Buffer names a part of the traffic that rules can inspect.
type Buffer uint8

// The buffers. Those after Payload belong to transactions.
const (
	TCPHeader Buffer = iota
	UDPHeader
	IPv4Header
	IPv6Header
	Payload // of a packet, or reassembled

	FileData
	FileName

	HTTPMethod
	HTTPURI
	HTTPRawURI
	HTTPRequestLine
	HTTPProtocol
	HTTPStart
	HTTPHeader
	HTTPRawHeader
	HTTPHeaderNames
	HTTPRequestHeader
	HTTPResponseHeader
	HTTPHost
	HTTPRawHost
	HTTPUserAgent
	HTTPCookie
	HTTPAccept
	HTTPAcceptEncoding
	HTTPAcceptLanguage
	HTTPReferer
	HTTPConnection
	HTTPContentType
	HTTPContentLength
	HTTPRequestBody
	HTTPResponseLine
	HTTPStatusCode
	HTTPStatusMessage
	HTTPServer
	HTTPLocation

	DNSQuery
	DNSMessage

	TLSServerName
	TLSCertificates
	TLSSubject
	TLSIssuer
	TLSSerial
	TLSFingerprint
	TLSVersion
	TLSValidity
	JA3Hash
	JA3String
	JA3SHash
	JA3SString

	SSHProtocol
	SSHSoftware

	NumBuffers
)

// BufferInfo describes a buffer.
type BufferInfo struct {
	Name      string // its keyword
	Protocols Protocols
	Ways      Ways
	Repeats   bool // a transaction may have several, each inspected by itself
	Listed    bool // those values are a list, so a rule that names the buffer twice may mean two of them
	Common    bool // its values differ little between transactions, so they make poor prefilter patterns
	Hidden    bool // it serves records or a keyword of its own, and is no sticky buffer
}

const (
	onHTTP  = Protocols(1 << HTTP)
	onDNS   = Protocols(1 << DNS)
	onTLS   = Protocols(1 << TLS)
	onSSH   = Protocols(1 << SSH)
	onFiles = onHTTP | 1<<SMTP | 1<<SMB | 1<<FTPData
)

// Buffers describes each buffer.
var Buffers = [NumBuffers]BufferInfo{
	TCPHeader:  {Name: "tcp.hdr", Protocols: AnyProtocol, Ways: BothWays},
	UDPHeader:  {Name: "udp.hdr", Protocols: AnyProtocol, Ways: BothWays},
	IPv4Header: {Name: "ipv4.hdr", Protocols: AnyProtocol, Ways: BothWays},
	IPv6Header: {Name: "ipv6.hdr", Protocols: AnyProtocol, Ways: BothWays},
	Payload:    {Name: "pkt_data", Protocols: AnyProtocol, Ways: BothWays},

	FileData: {Name: "file.data", Protocols: onFiles, Ways: BothWays, Repeats: true},
	FileName: {Name: "file.name", Protocols: onFiles, Ways: BothWays, Repeats: true, Listed: true},

	HTTPMethod:         {Name: "http.method", Protocols: onHTTP, Ways: Requests, Common: true},
	HTTPURI:            {Name: "http.uri", Protocols: onHTTP, Ways: Requests},
	HTTPRawURI:         {Name: "http.uri.raw", Protocols: onHTTP, Ways: Requests},
	HTTPRequestLine:    {Name: "http.request_line", Protocols: onHTTP, Ways: Requests},
	HTTPProtocol:       {Name: "http.protocol", Protocols: onHTTP, Ways: BothWays, Common: true},
	HTTPStart:          {Name: "http.start", Protocols: onHTTP, Ways: BothWays},
	HTTPHeader:         {Name: "http.header", Protocols: onHTTP, Ways: BothWays, Repeats: true},
	HTTPRawHeader:      {Name: "http.header.raw", Protocols: onHTTP, Ways: BothWays, Repeats: true},
	HTTPHeaderNames:    {Name: "http.header_names", Protocols: onHTTP, Ways: BothWays, Common: true},
	HTTPRequestHeader:  {Name: "http.request_header", Protocols: onHTTP, Ways: Requests, Repeats: true, Listed: true},
	HTTPResponseHeader: {Name: "http.response_header", Protocols: onHTTP, Ways: Replies, Repeats: true, Listed: true},
	HTTPHost:           {Name: "http.host", Protocols: onHTTP, Ways: Requests},
	HTTPRawHost:        {Name: "http.host.raw", Protocols: onHTTP, Ways: Requests},
	HTTPUserAgent:      {Name: "http.user_agent", Protocols: onHTTP, Ways: Requests},
	HTTPCookie:         {Name: "http.cookie", Protocols: onHTTP, Ways: BothWays},
	HTTPAccept:         {Name: "http.accept", Protocols: onHTTP, Ways: Requests, Common: true},
	HTTPAcceptEncoding: {Name: "http.accept_enc", Protocols: onHTTP, Ways: Requests, Common: true},
	HTTPAcceptLanguage: {Name: "http.accept_lang", Protocols: onHTTP, Ways: Requests, Common: true},
	HTTPReferer:        {Name: "http.referer", Protocols: onHTTP, Ways: Requests},
	HTTPConnection:     {Name: "http.connection", Protocols: onHTTP, Ways: BothWays, Common: true},
	HTTPContentType:    {Name: "http.content_type", Protocols: onHTTP, Ways: BothWays, Common: true},
	HTTPContentLength:  {Name: "http.content_len", Protocols: onHTTP, Ways: BothWays, Common: true},
	HTTPRequestBody:    {Name: "http.request_body", Protocols: onHTTP, Ways: Requests, Repeats: true},
	HTTPResponseLine:   {Name: "http.response_line", Protocols: onHTTP, Ways: Replies, Repeats: true, Common: true},
	HTTPStatusCode:     {Name: "http.stat_code", Protocols: onHTTP, Ways: Replies, Repeats: true, Common: true},
	HTTPStatusMessage:  {Name: "http.stat_msg", Protocols: onHTTP, Ways: Replies, Repeats: true, Common: true},
	HTTPServer:         {Name: "http.server", Protocols: onHTTP, Ways: Replies},
	HTTPLocation:       {Name: "http.location", Protocols: onHTTP, Ways: Replies},

	DNSQuery:   {Name: "dns.query", Protocols: onDNS, Ways: Requests, Repeats: true, Listed: true},
	DNSMessage: {Name: "dns.message", Protocols: onDNS, Ways: BothWays, Hidden: true},

	TLSServerName:   {Name: "tls.sni", Protocols: onTLS, Ways: Requests},
	TLSCertificates: {Name: "tls.certs", Protocols: onTLS, Ways: BothWays, Repeats: true, Listed: true},
	TLSSubject:      {Name: "tls.cert_subject", Protocols: onTLS, Ways: BothWays},
	TLSIssuer:       {Name: "tls.cert_issuer", Protocols: onTLS, Ways: BothWays},
	TLSSerial:       {Name: "tls.cert_serial", Protocols: onTLS, Ways: BothWays},
	TLSFingerprint:  {Name: "tls.cert_fingerprint", Protocols: onTLS, Ways: BothWays},
	TLSVersion:      {Name: "tls.version", Protocols: onTLS, Ways: BothWays, Common: true, Hidden: true},
	TLSValidity:     {Name: "tls.validity", Protocols: onTLS, Ways: BothWays, Hidden: true},
	JA3Hash:         {Name: "ja3.hash", Protocols: onTLS, Ways: Requests},
	JA3String:       {Name: "ja3.string", Protocols: onTLS, Ways: Requests},
	JA3SHash:        {Name: "ja3s.hash", Protocols: onTLS, Ways: Replies},
	JA3SString:      {Name: "ja3s.string", Protocols: onTLS, Ways: Replies},

	SSHProtocol: {Name: "ssh.proto", Protocols: onSSH, Ways: BothWays},
	SSHSoftware: {Name: "ssh.software", Protocols: onSSH, Ways: BothWays},
}

func (b Buffer) String() string { return Buffers[b].Name }

// InTransaction reports whether a protocol parser fills the buffer.
func (b Buffer) InTransaction() bool { return b > Payload }

// BufferSet is a set of buffers.
type BufferSet uint64

var _ = BufferSet(1) << NumBuffers // a buffer too many fails here

// Only returns the set that holds just b.
func (b Buffer) Only() BufferSet { return 1 << b }

// Has reports whether b is in the set.
func (s BufferSet) Has(b Buffer) bool { return s&b.Only() != 0 }
