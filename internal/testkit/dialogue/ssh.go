package dialogue

import (
	"strings"

	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

// SSHPacket returns one in the clear, with four bytes of padding.
func SSHPacket(kind byte, body string) string {
	return traffic.Sized(4, string([]byte{4, kind})+body+"\x00\x00\x00\x00")
}

// SSHNewKeys is the last packet in the clear.
var SSHNewKeys = SSHPacket(21, "")

// SSHOffer returns a KEXINIT with some key exchanges. Its other lists differ by direction.
func SSHOffer(exchanges string) string {
	var lists strings.Builder
	for _, list := range []string{exchanges, "ssh-ed25519", "aes128-ctr", "aes256-ctr", "hmac-sha1", "hmac-sha2-256", "none", "zlib", "", ""} {
		lists.WriteString(traffic.Sized(4, list))
	}
	return SSHPacket(20, "sixteen of noise"+lists.String()+"\x00\x00\x00\x00\x00")
}

// SSH is a connection as far as its first ciphertext.
func SSH() Dialogue {
	return Dialogue{Name: "ssh", Protocol: "ssh", Port: 22, Opening: 2, Turns: []string{
		"SSH-2.0-ToyClient_1.0 with a comment\r\n", "SSH-1.99-ToyServer_2.0\r\n",
		SSHOffer("curve25519-sha256,ext-info-c"), SSHOffer("curve25519-sha256"),
		SSHPacket(30, "the client's share"), SSHPacket(31, "the server's share") + SSHNewKeys,
		SSHNewKeys, "ciphertext, supposedly",
	}}
}

func sshDialogues() []Dialogue { return []Dialogue{SSH()} }
