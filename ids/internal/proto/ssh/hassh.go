package ssh

import (
	"crypto/md5"
	"encoding/hex"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/wire"
)

// wantsOffers reports whether either side's HASSH is wanted. The record then waits for both.
func wantsOffers(s *app.Session) bool {
	for _, dir := range app.Directions {
		if s.Wanted.Has(offerBuffers[dir]) || s.Wanted.Has(hashBuffers[dir]) {
			return true
		}
	}
	return false
}

// addOffer adds the HASSH of a KEXINIT: its key exchanges, and the ciphers, MACs and compressions for what its sender sends.
func addOffer(tx *app.Transaction, dir app.Direction, body []byte) {
	const cookieSize, listsByDirection = 16, 3
	r := wire.Big(body)
	r.Skip(cookieSize)
	text := append(tx.Reserve(len(body)), r.Sized(lengthSize)...)
	r.Sized(lengthSize) // the kinds of host key
	for range listsByDirection {
		var lists [2][]byte
		lists[app.ToServer] = r.Sized(lengthSize)
		lists[app.ToClient] = r.Sized(lengthSize)
		text = append(append(text, ';'), lists[dir]...)
	}
	if !r.OK() {
		tx.LoseRest(dir)
		return
	}
	sum := md5.Sum(text)
	tx.Add(offerBuffers[dir], dir, text)
	tx.Add(hashBuffers[dir], dir, hex.AppendEncode(tx.Reserve(2*md5.Size), sum[:]))
}
