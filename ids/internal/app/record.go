package app

import (
	"cmp"
	"net/netip"

	"github.com/pinspot/pinspot/internal/safetext"
)

// A Record is a transaction as the log has it, under its protocol's name. It is a pointer to a struct whose
// fields all have tags for encoding/json. It copies all that it holds, and text from traffic goes through [Text].
type Record interface {
	// Subject returns the one name by which a person would know the transaction, or "".
	Subject(server netip.Addr) string
}

// Text makes bytes from traffic harmless: control codes and bytes that are not UTF-8 become \xNN.
func Text(data []byte) string { return safetext.Bytes(data) }

// An Accompanied is a Record with a second one beside it in the log, under a key of its own.
type Accompanied interface {
	// Companion may return a nil Record.
	Companion() (key string, other Record)
}

// RecordType returns the type and the key of the protocol's records.
func (p *Protocol) RecordType() string { return cmp.Or(p.LogsAs, p.Name) }
