package netset

import "github.com/pinspot/pinspot/internal/ioc/sieve"

// A Visitor takes text[start:end], an address that a table may hold. Whether it stands alone is the
// visitor's to judge: where digits could be cut in several ways, it gets each.
type Visitor func(start, end int, address Address)

// A Reader finds addresses in any notation. It is for one goroutine at a time.
type Reader struct {
	marks      sieve.Bitmap
	candidates []candidate
}

// Read visits the addresses of text that the table may hold.
func (r *Reader) Read(t *Table, text []byte, visit Visitor) {
	if t.has4 {
		r.readAllIPv4(t, text, visit)
	}
	if t.has6 {
		r.readAllIPv6(t, text, visit)
	}
}

func (t *Table) offer(start, end int, address Address, visit Visitor) {
	if t.mayHold(address) {
		visit(start, end, address)
	}
}
