package dialogue

import (
	"crypto/ed25519"
	"crypto/x509"
	"crypto/x509/pkix"
	"math/big"
	"net"
	"strings"
	"time"

	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

// Records of TLS 1.2 that are always the same.
var (
	TLSChangeCipher = TLSRecord(20, "\x01")
	TLSFinished     = TLSChangeCipher + TLSRecord(22, strings.Repeat("\xc7", 40))
	TLSData         = TLSRecord(23, "ciphertext, supposedly")
)

// TLSRecord returns one of TLS 1.2.
func TLSRecord(kind byte, body string) string {
	return string([]byte{kind, 3, 3}) + traffic.Sized(2, body)
}

// TLSHandshake returns a record of such messages.
func TLSHandshake(messages ...string) string { return TLSRecord(22, strings.Join(messages, "")) }

// TLSMessage returns one of the handshake.
func TLSMessage(kind byte, body string) string { return string([]byte{kind}) + traffic.Sized(3, body) }

// TLSExtension returns one of a hello.
func TLSExtension(id byte, value string) string {
	return string([]byte{0, id}) + traffic.Sized(2, value)
}

// TLSServerName returns the extension with that.
func TLSServerName(name string) string {
	return TLSExtension(0, traffic.Sized(2, "\x00"+traffic.Sized(2, name)))
}

// TLSProtocols returns the extension of ALPN.
func TLSProtocols(names ...string) string {
	var list strings.Builder
	for _, name := range names {
		list.WriteString(traffic.Sized(1, name))
	}
	return TLSExtension(16, traffic.Sized(2, list.String()))
}

// More extensions.
var (
	TLSOffers13 = TLSExtension(43, "\x04\x03\x04\x03\x03")
	TLSChoose13 = TLSExtension(43, "\x03\x04")
	TLSTicket   = TLSExtension(35, "")

	// TLSAlgorithms offers the groups 29 and 23, plain points, and the signatures 0x0403 and 0x0804.
	TLSAlgorithms = TLSExtension(10, "\x00\x04\x00\x1d\x00\x17") + TLSExtension(11, "\x01\x00") + TLSExtension(13, "\x00\x04\x04\x03\x08\x04")
)

// TLSClientHello returns a message with the ciphers 0xc02f and 0x1301.
func TLSClientHello(session string, extensions ...string) string {
	start := "\x03\x03" + "timeThe client's 28 random bytes" + traffic.Sized(1, session)
	return TLSMessage(1, start+traffic.Sized(2, "\xc0\x2f\x13\x01")+"\x01\x00"+traffic.Sized(2, strings.Join(extensions, "")))
}

// TLSServerHello returns a message that chooses the first of those.
func TLSServerHello(session string, extensions ...string) string {
	start := "\x03\x03" + "TIMEThe server's 28 random bytes" + traffic.Sized(1, session)
	return TLSMessage(2, start+"\xc0\x2f\x00"+traffic.Sized(2, strings.Join(extensions, "")))
}

// TLSChain returns the message with some certificates.
func TLSChain(certificates ...string) string {
	var list strings.Builder
	for _, der := range certificates {
		list.WriteString(traffic.Sized(3, der))
	}
	return TLSMessage(11, traffic.Sized(3, list.String()))
}

// TLSCertificate returns one for "CN=name" from "CN=Example CA", with the serial number 0x0a1b, that holds for
// a year. Its other names are that one and more, an address and a mailbox.
func TLSCertificate(name string, year int, more ...string) string {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	start := time.Date(year, time.January, 1, 0, 0, 0, 0, time.UTC)
	subject := &x509.Certificate{
		SerialNumber: big.NewInt(0x0a1b), Subject: pkix.Name{CommonName: name}, NotBefore: start, NotAfter: start.AddDate(1, 0, 0),
		DNSNames: append([]string{name}, more...), IPAddresses: []net.IP{{192, 0, 2, 1}}, EmailAddresses: []string{"root@example.org"},
	}
	der, err := x509.CreateCertificate(nil, subject, &x509.Certificate{Subject: pkix.Name{CommonName: "Example CA"}}, key.Public(), key)
	if err != nil {
		panic(err) // only a name that is not ASCII causes one
	}
	return string(der)
}

// SSL2Record returns one with the short header.
func SSL2Record(body string) string {
	return string([]byte{0x80 | byte(len(body)>>8), byte(len(body))}) + body
}

// TLSMutual is a whole handshake of TLS 1.2, in which the client too has a certificate.
func TLSMutual() Dialogue {
	chain := TLSChain(TLSCertificate("shop.example", 2025, "www.shop.example"), TLSCertificate("ca.example", 2025))
	return Dialogue{Name: "tls/mutual", Protocol: "tls", Port: 443, Opening: 4, Turns: []string{
		TLSHandshake(TLSClientHello("", TLSServerName("shop.example"), TLSAlgorithms, TLSProtocols("h2", "http/1.1"))),
		TLSHandshake(TLSServerHello("", TLSProtocols("h2")), chain) +
			TLSHandshake(TLSMessage(12, "key"), TLSMessage(13, "\x01\x40\x00\x00\x00\x00"), TLSMessage(14, "")),
		TLSHandshake(TLSChain(TLSCertificate("alice.example", 2025)), TLSMessage(16, "key")) + TLSFinished,
		TLSFinished, TLSData, TLSData,
	}}
}

// TLSModern is a handshake of TLS 1.3.
func TLSModern() Dialogue {
	return Dialogue{Name: "tls/1.3", Protocol: "tls", Port: 8443, Opening: 2, Turns: []string{
		TLSHandshake(TLSClientHello("session", TLSServerName("new.example"), TLSAlgorithms, TLSOffers13)),
		TLSHandshake(TLSServerHello("session", TLSChoose13)) + TLSChangeCipher + TLSData,
		TLSChangeCipher + TLSData, TLSData,
	}}
}

// SSL2 is a handshake of that version, with a certificate that has expired.
func SSL2() Dialogue {
	const cipher, nonce = "\x01\x00\x80", "sixteen of noise"
	der := traffic.Sized(2, TLSCertificate("old.example", 1996))
	return Dialogue{Name: "tls/ssl2", Protocol: "tls", Port: 443, Opening: 3, Turns: []string{
		SSL2Record("\x01\x00\x02\x00\x03\x00\x00\x00\x10" + cipher + nonce),
		SSL2Record("\x04\x00\x01\x00\x02" + der[:2] + "\x00\x03\x00\x10" + der[2:] + cipher + nonce),
		SSL2Record("\x02" + cipher + "\x00\x00\x00\x03\x00\x00key"),
		SSL2Record("ciphertext, supposedly"),
	}}
}

func tlsDialogues() []Dialogue { return []Dialogue{TLSMutual(), TLSModern(), SSL2()} }
