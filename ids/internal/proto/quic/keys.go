package quic

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"crypto/subtle"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

// derivationCost is the work of deriving the keys of one side.
const derivationCost limit.Work = 8000

const (
	keySize, nonceSize = 16, 12
	longestNumber      = 4

	// shortestPayload has room for the sample that the protection of the header is made from.
	shortestPayload = longestNumber + aes.BlockSize
)

// The keys protect the first packets of one side.
type keys struct {
	version version
	header  cipher.Block
	payload cipher.AEAD
	iv      []byte
}

// deriveKeys follows section 5.2 of RFC 9001. The name is that which the client first gave the server for the connection.
func deriveKeys(v version, name []byte, dir app.Direction) (*keys, error) {
	secret, err := hkdf.Extract(sha256.New, name, []byte(v.salt()))
	expand := func(label string, size int) (key []byte) {
		const prefix = "tls13 "
		info := string([]byte{0, byte(size), byte(len(prefix) + len(label))}) + prefix + label + "\x00"
		if err == nil {
			key, err = hkdf.Expand(sha256.New, secret, info, size)
		}
		return key
	}
	secret = expand([...]string{app.ToServer: "client in", app.ToClient: "server in"}[dir], sha256.Size)
	family := "quic "
	if v == version2 {
		family = "quicv2 "
	}
	headerKey, payloadKey, iv := expand(family+"hp", keySize), expand(family+"key", keySize), expand(family+"iv", nonceSize)
	if err != nil {
		return nil, err
	}
	return newKeys(v, headerKey, payloadKey, iv)
}

func newKeys(v version, headerKey, payloadKey, iv []byte) (*keys, error) {
	header, err := aes.NewCipher(headerKey)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(payloadKey)
	if err != nil {
		return nil, err
	}
	payload, err := cipher.NewGCM(block)
	return &keys{version: v, header: header, payload: payload, iv: iv}, err
}

// roomToOpen is how much more than a packet's size open needs.
const roomToOpen = aes.BlockSize

// open returns the frames of a packet, and whether these are its keys, which may be nil. It works in room, and leaves
// the packet as it is. The number is taken to be whole, as it is so early in a connection.
func (k *keys) open(room, packet []byte, h *header) (frames []byte, ok bool) {
	const protectedBits = 0x0f
	if k == nil {
		return nil, false
	}
	mask, packet := room[:aes.BlockSize], append(room[aes.BlockSize:aes.BlockSize], packet...)
	k.header.Encrypt(mask, packet[h.payload+longestNumber:])
	packet[0] ^= mask[0] & protectedBits
	h.numberSize = int(packet[0]&numberBits) + 1
	start := h.payload + h.numberSize
	number := packet[h.payload:start]
	subtle.XORBytes(number, number, mask[1:])

	nonce := mask[:nonceSize]
	copy(nonce, k.iv)
	tail := nonce[nonceSize-len(number):]
	subtle.XORBytes(tail, tail, number)
	frames, err := k.payload.Open(packet[start:start], nonce, packet[start:], packet[:start])
	return frames, err == nil
}
