package handshake_test

import (
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"slices"
	"testing"

	"github.com/pinspot/pinspot/ids/internal/proto/tls/handshake"
	"github.com/pinspot/pinspot/internal/testkit/dialogue"
)

func TestAHelloOfTheStandardLibrary(t *testing.T) {
	config := &tls.Config{ServerName: "go.example", NextProtos: []string{"h3", "doq"}, MinVersion: tls.VersionTLS13}
	client := tls.QUICClient(&tls.QUICConfig{TLSConfig: config})
	client.SetTransportParameters(nil)
	if err := client.Start(t.Context()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = client.Close() }) // which says that the handshake was not finished
	h := handshake.ReadHello(client.NextEvent().Data)
	got := fmt.Sprintf("%d %s %s %s", h.Flaws, h.Version, h.ServerName, slices.Collect(h.Protocols()))
	if want := "0 TLS 1.3 go.example [h3 doq]"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestFingerprintsLeaveOutGREASE(t *testing.T) {
	const grease = "\x3a\x3a\x00\x00"
	versions := dialogue.TLSExtension(43, "\x04\x7a\x7a\x03\x04")
	h := handshake.ReadHello([]byte(dialogue.TLSClientHello("", grease, versions, dialogue.TLSAlgorithms, dialogue.TLSServerName("a"))))
	if got := string(h.AppendJA3(nil)); got != "771,49199-4865,43-10-11-13-0,29-23,0" {
		t.Errorf("JA3 is %s", got)
	}
	ciphers, extensions := sha256.Sum256([]byte("1301,c02f")), sha256.Sum256([]byte("000a,000b,000d,002b_0403,0804"))
	want := fmt.Sprintf("t13d020500_%x_%x", ciphers[:6], extensions[:6])
	if got := string(h.AppendJA4(nil, handshake.OverTCP)); got != want {
		t.Errorf("JA4 is %s, not %s", got, want)
	}
}

func TestTheMarkOfTheFirstProtocol(t *testing.T) {
	for protocol, want := range map[string]string{"http/1.1": "h1", "x": "xx", "\xab\xcd": "ad", "a!": "61", "\x1a\x1a": "00"} {
		h := handshake.ReadHello([]byte(dialogue.TLSClientHello("", dialogue.TLSProtocols(protocol, "h2"))))
		if got := string(h.AppendJA4(nil, handshake.OverQUIC)[:10]); got != "q12i0201"+want {
			t.Errorf("%q gives %s", protocol, got)
		}
	}
}

func TestVersionNames(t *testing.T) {
	for version, want := range map[handshake.Version]string{
		0x0301: "TLSv1", 0x7f1c: "TLS 1.3 draft-28", 0x7f0e: "TLS 1.3 draft-<16", 0xfb1a: "TLS 1.3 draft-26-fb", 0x0505: "0x0505",
	} {
		if version.String() != want {
			t.Errorf("got %s, not %s", version, want)
		}
	}
}

func TestValidityIsThatOfTheStandardLibrary(t *testing.T) {
	for _, year := range []int{1950, 1969, 1999, 2048, 2049, 2050, 9000} { // from 2050 on, the year has four digits
		der := []byte(dialogue.TLSCertificate("a", year))
		want, err := x509.ParseCertificate(der)
		if err != nil {
			t.Fatal(err)
		}
		got := handshake.ReadCertificate(der)
		if got.Fault != handshake.NoFault || !got.NotBefore.Equal(want.NotBefore) || !got.NotAfter.Equal(want.NotAfter) {
			t.Errorf("%d: fault %d, from %s to %s", year, got.Fault, got.NotBefore, got.NotAfter)
		}
	}
}

func TestNames(t *testing.T) {
	const (
		wide    = "\x30\x0b\x06\x03\x55\x04\x03\x1e\x04\x00\xe9\x00a"
		unknown = "\x30\x07\x06\x02\x2a\x03\x0c\x01b"
	)
	got := handshake.Name("\x31\x16" + wide + unknown + "\x31\x09" + unknown).Append(nil)
	if string(got) != "CN=éa + OID(1.2.3)=b, OID(1.2.3)=b" {
		t.Errorf("got %s", got)
	}
}
