package traffic

import (
	"compress/gzip"
	"crypto/ed25519"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"math/big"
	"slices"
	"strings"
)

// Exchange adds a connection with one request and its response.
func (c *Capture) Exchange(from, to, request, response string) {
	client, server := c.Connect(from, to)
	client.Send(request)
	server.Send(response)
	client.Close()
}

// Get returns an HTTP request. Each header is a line without its end.
func Get(host, uri string, headers ...string) string {
	return message("GET "+uri+" HTTP/1.1", append([]string{"Host: " + host}, headers...), "")
}

// Post returns an HTTP request with a body.
func Post(host, uri, body string, headers ...string) string {
	return message("POST "+uri+" HTTP/1.1", append([]string{"Host: " + host, fmt.Sprint("Content-Length: ", len(body))}, headers...), body)
}

// OK returns an HTTP response.
func OK(body string, headers ...string) string {
	return message("HTTP/1.1 200 OK", append([]string{fmt.Sprint("Content-Length: ", len(body))}, headers...), body)
}

// Chunked returns an HTTP response whose body is in chunks of a size.
func Chunked(body string, size int, headers ...string) string {
	var chunks strings.Builder
	for chunk := range slices.Chunk([]byte(body), size) {
		fmt.Fprintf(&chunks, "%x\r\n%s\r\n", len(chunk), chunk)
	}
	return message("HTTP/1.1 200 OK", append([]string{"Transfer-Encoding: chunked"}, headers...), chunks.String()+"0\r\n\r\n")
}

func message(line string, headers []string, body string) string {
	return line + "\r\n" + strings.Join(headers, "\r\n") + "\r\n\r\n" + body
}

// Gzip compresses text.
func Gzip(text string) string {
	var out strings.Builder
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text)) // memory does not fail
	_ = w.Close()
	return out.String()
}

// Sized puts a big-endian length of so many bytes before data.
func Sized(width int, data string) string {
	return string(be.AppendUint32(nil, uint32(len(data)))[4-width:]) + data
}

// Query returns a DNS query for an address.
func Query(name string) string {
	var labels strings.Builder
	for label := range strings.SplitSeq(name, ".") {
		labels.WriteString(Sized(1, label))
	}
	return "\x12\x34\x01\x00\x00\x01\x00\x00\x00\x00\x00\x00" + labels.String() + "\x00\x00\x01\x00\x01"
}

// Answer returns the response to Query: 192.0.2.80.
func Answer(name string) string {
	return "\x12\x34\x81\x80\x00\x01\x00\x01" + Query(name)[8:] + "\xc0\x0c\x00\x01\x00\x01\x00\x00\x00\x3c\x00\x04\xc0\x00\x02\x50"
}

func handshake(kind, body string) string { return "\x16\x03\x03" + Sized(2, kind+Sized(3, body)) }

var helloStart = "\x03\x03" + strings.Repeat("\x42", 32) + "\x00"

// ClientHello returns a TLS 1.2 record whose JA3 string is 771,49195-49199,0-10-11,29-23,0.
func ClientHello(serverName string) string {
	extensions := "\x00\x00" + Sized(2, Sized(2, "\x00"+Sized(2, serverName))) +
		"\x00\x0a" + Sized(2, Sized(2, "\x00\x1d\x00\x17")) + "\x00\x0b" + Sized(2, Sized(1, "\x00"))
	return handshake("\x01", helloStart+Sized(2, "\x1a\x1a\xc0\x2b\xc0\x2f")+Sized(1, "\x00")+Sized(2, extensions))
}

// ServerHello returns the records of a hello whose JA3S string is 771,49195,11, and of a certificate for
// "O=Example, CN=name" from "CN=Example CA", with the serial number 0x1234.
func ServerHello(name string) string {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	subject := &x509.Certificate{
		SerialNumber: big.NewInt(0x1234), Subject: pkix.Name{Organization: []string{"Example"}, CommonName: name},
		NotBefore: Start, NotAfter: Start.AddDate(1, 0, 0),
	}
	der, err := x509.CreateCertificate(nil, subject, &x509.Certificate{Subject: pkix.Name{CommonName: "Example CA"}}, key.Public(), key)
	if err != nil {
		panic(err) // nothing above can cause one
	}
	return handshake("\x02", helloStart+"\xc0\x2b\x00"+Sized(2, "\x00\x0b"+Sized(2, Sized(1, "\x00")))) +
		handshake("\x0b", Sized(3, Sized(3, string(der)))) + handshake("\x0e", "")
}
