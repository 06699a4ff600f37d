package quic

import (
	"bytes"
	"crypto/md5"
	"encoding/hex"
	"strconv"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/wire"
)

// The bits of the first byte of Google's oldest header.
const (
	publicVersion = 0x01
	publicID      = 0x08
)

// checksumSize is that of the hash which stands for protection in Google's first packets.
const checksumSize = 12

// numberSizes are those that two bits stand for.
var numberSizes = [...]int{1, 2, 4, 6}

// readPublic reads that header, in which only a client's first packets have a version.
func (h *header) readPublic(first byte, r *wire.Reader) {
	const idSize, numberShift = 8, 4
	rest := *r
	if first&publicID != 0 {
		rest.Skip(idSize)
	}
	h.version = version(rest.Uint32())
	h.numberSize = numberSizes[first>>numberShift&numberBits]
	rest.Skip(h.numberSize + checksumSize)
	if rest.OK() && h.version.isClear() {
		*r = rest
	} else {
		h.kind = shortPacket
	}
}

// readGoogleLong reads the rest of a long header that has the sizes of both names in one byte.
func (h *header) readGoogleLong(first byte, r *wire.Reader) {
	const leftOut, oldNumberSize = 3, 4
	sizes := r.Uint8()
	for _, size := range [...]byte{sizes >> 4, sizes & 15} {
		if size > 0 {
			r.Skip(int(size) + leftOut)
		}
	}
	h.numberSize = int(first&numberBits) + 1
	if h.version.google() < googleModernTypes {
		h.numberSize = oldNumberSize
	}
	if h.kind == initial {
		r.Skip(h.numberSize + checksumSize)
	}
}

// Google's types of frame.
const (
	googleStopWaiting = 0x06
	googlePing        = 0x07
	googleCrypto      = 0x08
	googleAck         = 0x40 // the lower bits of these two are flags
	googleStream      = 0x80
)

// readGoogleFrames looks for hellos in a client's packet. One that cannot be read is no fault, since the oldest
// header does not say whether its packet is encrypted.
func readGoogleFrames(tx *app.Transaction, h *header, payload []byte) {
	v := h.version
	r := wire.Big(payload)
	if v.google() < googleBigEndian {
		r = wire.Little(payload)
	}
	for r.Len() > 0 {
		switch kind := r.Uint8(); {
		case kind&googleStream != 0:
			addGoogleHello(tx, v, readGoogleStream(kind, &r))
		case kind&googleAck != 0:
			skipGoogleAck(kind, &r)
		case kind == googleCrypto:
			readVarint(&r) // its offset
			addGoogleHello(tx, v, readBlock(&r))
		case kind == googleStopWaiting:
			r.Skip(h.numberSize)
		case kind != padding && kind != googlePing:
			return
		}
	}
}

func readGoogleStream(flags byte, r *wire.Reader) []byte {
	const hasSize, offsetShift, offsetBits = 0x20, 2, 7
	r.Skip(int(flags&numberBits) + 1) // the stream's number
	if offset := int(flags >> offsetShift & offsetBits); offset > 0 {
		r.Skip(offset + 1)
	}
	if flags&hasSize != 0 {
		return r.Sized(2)
	}
	return r.Bytes(r.Len())
}

func skipGoogleAck(flags byte, r *wire.Reader) {
	const hasBlocks, largestShift, delaySize = 0x20, 2, 2
	const timeSize, moreForFirstTime = 3, 2
	blockSize := numberSizes[flags&numberBits]
	r.Skip(numberSizes[flags>>largestShift&numberBits] + delaySize)
	if flags&hasBlocks != 0 {
		r.Skip(int(r.Uint8()) * (1 + blockSize))
	}
	r.Skip(blockSize)
	if times := int(r.Uint8()); times > 0 {
		r.Skip(times*timeSize + moreForFirstTime)
	}
}

// addGoogleHello reads a CHLO, which lists its tags with the end of each one's value, and then has the values.
func addGoogleHello(tx *app.Transaction, v version, message []byte) {
	const tagSize, entrySize, paddingSize = 4, 8, 2
	r := wire.Little(message)
	if string(r.Bytes(tagSize)) != "CHLO" {
		return
	}
	count := int(r.Uint16())
	r.Skip(paddingSize)
	entries := r.Part(count * entrySize)
	if !r.OK() {
		return
	}
	text := strconv.AppendInt(tx.Reserve(len("00,")+count*(tagSize+1)), int64(v.google()), 10)
	for start, separator := 0, byte(','); entries.Len() > 0; separator = '-' {
		tag := bytes.TrimRight(entries.Bytes(tagSize), "\x00")
		end := int(entries.Uint32())
		text = append(append(text, separator), tag...)
		addTag(tx, string(tag), r.Bytes(end-start))
		start = end
	}
	sum := md5.Sum(text)
	tx.Add(cyuStringBuffer, app.ToServer, text)
	tx.Add(cyuHashBuffer, app.ToServer, hex.AppendEncode(tx.Reserve(2*md5.Size), sum[:]))
}

func addTag(tx *app.Transaction, tag string, value []byte) {
	switch {
	case len(value) == 0:
	case tag == "SNI":
		tx.AddCopy(serverNameBuffer, app.ToServer, value)
	case tag == "UAID":
		tx.AddCopy(userAgentBuffer, app.ToServer, value)
	}
}
