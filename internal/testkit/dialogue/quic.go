package dialogue

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"strings"

	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

// A QUICVersion says how the first packets of one are written.
type QUICVersion struct {
	Number  string
	Salt    string // in hex
	Labels  string // how those of its keys start
	Initial byte   // the first byte of such a packet
}

// The two standard versions.
var (
	QUIC1 = QUICVersion{"\x00\x00\x00\x01", "38762cf7f55934b34d179ae6a4c80cadccbb7f0a", "quic", 0xc0}
	QUIC2 = QUICVersion{"\x6b\x33\x43\xcf", "0dede3def700a6db819381be6e269dcbf9bd2ed9", "quicv2", 0xd0}
)

// A QUICEnd is the client or the server of a connection.
type QUICEnd struct {
	QUICVersion
	Name     string // that the client first gave the connection
	IsServer bool
}

func quicNumber(n int) string { return string(binary.BigEndian.AppendUint32(nil, 2<<30|uint32(n))) }

// QUICCrypto returns a frame with a piece of the handshake.
func QUICCrypto(offset int, data string) string {
	return "\x06" + quicNumber(offset) + quicNumber(len(data)) + data
}

// QUICAck acknowledges the first packet.
const QUICAck = "\x02\x00\x00\x00\x00"

// QUICShort is a packet of a connection that is under way.
const QUICShort = "\x43a name and ciphertext, supposedly"

func quicHMAC(key []byte, text string) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(text))
	return mac.Sum(nil)
}

// quicExpand is HKDF-Expand-Label for up to one block.
func quicExpand(secret []byte, label string, size byte) []byte {
	return quicHMAC(secret, string([]byte{0, size})+traffic.Sized(1, "tls13 "+label)+"\x00\x01")[:size]
}

func (e QUICEnd) header(first byte) string {
	if e.IsServer {
		return string([]byte{first}) + e.Number + "\x06client\x06server"
	}
	return string([]byte{first}) + e.Number + traffic.Sized(1, e.Name) + "\x06client"
}

// Packet returns a protected Initial packet, with some padding.
func (e QUICEnd) Packet(number byte, frames ...string) string {
	salt, _ := hex.DecodeString(e.Salt) // nothing here can fail but for a wrong size of key
	side := map[bool]string{false: "client in", true: "server in"}[e.IsServer]
	secret := quicExpand(quicHMAC(salt, e.Name), side, 32)
	block, _ := aes.NewCipher(quicExpand(secret, e.Labels+" key", 16))
	sealer, _ := cipher.NewGCM(block)
	masker, _ := aes.NewCipher(quicExpand(secret, e.Labels+" hp", 16))
	nonce := quicExpand(secret, e.Labels+" iv", 12)
	nonce[len(nonce)-1] ^= number

	payload := strings.Join(frames, "")
	if !e.IsServer {
		payload += strings.Repeat("\x00", 20)
	}
	header := e.header(e.Initial) + "\x00" + quicNumber(1+len(payload)+sealer.Overhead()) + string([]byte{number})
	packet := sealer.Seal([]byte(header), nonce, []byte(payload), []byte(header))
	mask := make([]byte, aes.BlockSize)
	masker.Encrypt(mask, packet[len(header)+3:])
	packet[0] ^= mask[0] & 15
	packet[len(header)-1] ^= mask[1]
	return string(packet)
}

// Other returns a packet whose type is so many after Initial: 1 for early data, 2 for the handshake, 3 for Retry.
func (e QUICEnd) Other(step byte) string {
	const noise = "ciphertext or a token, supposedly"
	return e.header(0xc0|(e.Initial+step<<4)&0x30) + quicNumber(len(noise)) + noise
}

// QUICHello returns a client's hello that asks for HTTP/3.
func QUICHello(name string) string {
	return TLSClientHello("", TLSServerName(name), TLSAlgorithms, TLSProtocols("h3"), TLSExtension(43, "\x02\x03\x04"))
}

// QUICOpening is one in which the client's hello is shuffled over two datagrams.
func QUICOpening(version QUICVersion, name string) Dialogue {
	client, server := QUICEnd{version, "original", false}, QUICEnd{version, "original", true}
	hello := QUICHello(name)
	return Dialogue{Name: "quic/" + version.Labels, Protocol: "quic", UDP: true, Port: 443, Turns: []string{
		client.Packet(0, QUICCrypto(80, hello[80:]), "\x01", QUICCrypto(0, hello[:10])), "",
		client.Packet(1, "\x00\x00", QUICCrypto(10, hello[10:80])) + client.Other(1),
		server.Packet(0, QUICAck, QUICCrypto(0, TLSServerHello("", TLSChoose13))) + server.Other(2),
		client.Packet(2, QUICAck) + client.Other(2), QUICShort,
	}}
}

// QUICGoogleHello returns a CHLO with tags and their values, by turns.
func QUICGoogleHello(pairs ...string) string {
	entries := binary.LittleEndian.AppendUint32([]byte("CHLO"), uint32(len(pairs)/2))
	var values []byte
	for i := 0; i < len(pairs); i += 2 {
		values = append(values, pairs[i+1]...)
		entries = binary.LittleEndian.AppendUint32(append(entries, (pairs[i] + "\x00")[:4]...), uint32(len(values)))
	}
	return string(entries) + string(values)
}

// QUICGoogle is the opening of Q046.
func QUICGoogle() Dialogue {
	hello := QUICGoogleHello("PAD", "----", "SNI", "video.example", "VER", "Q046", "UAID", "Browser/1")
	return Dialogue{Name: "quic/google", Protocol: "quic", UDP: true, Port: 443, Turns: []string{
		"\xc3Q046\x50original\x00\x00\x00\x01a hash of 12" + "\xa0\x01" + traffic.Sized(2, hello) + "\x00\x00", QUICShort,
	}}
}

func quicDialogues() []Dialogue {
	return []Dialogue{QUICOpening(QUIC1, "one.example"), QUICOpening(QUIC2, "two.example"), QUICGoogle()}
}
