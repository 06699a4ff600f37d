package app

import "slices"

// What a transaction takes besides its bytes.
const (
	transactionSize = 640
	summarySize     = 256
	fieldSize       = 112 // with the room to spare in its list
)

// A storage is the memory of one transaction.
type storage struct {
	owned    [][]byte    // borrowed from the pool
	spare    []byte      // the unused end of one of those
	unpacked [2][][]byte // likewise, until that direction has had its last view
	upkeep   int         // charged to the pool's account for the transaction and its fields
	derived  int         // its part of the session's
}

// Keep returns a copy of data that lives as long as the transaction.
func (tx *Transaction) Keep(data []byte) []byte { return append(tx.Reserve(len(data)), data...) }

// Reserve returns an empty slice with room for size bytes, which lives as long as the transaction.
func (tx *Transaction) Reserve(size int) []byte {
	const smallestChunk = 512
	if size > len(tx.spare) || tx.spare == nil {
		chunk := tx.borrow(max(size, smallestChunk))
		tx.owned = append(tx.owned, chunk)
		tx.spare = chunk[:cap(chunk)]
	}
	reserved := tx.spare[:0:size]
	tx.spare = tx.spare[size:]
	return reserved
}

// Grow is append in the transaction's memory.
func (tx *Transaction) Grow(data, more []byte) []byte {
	if size := len(data) + len(more); size > cap(data) {
		data = append(tx.Reserve(max(size, 2*len(data))), data...)
	}
	return append(data, more...)
}

func (tx *Transaction) reserveUnpacked(dir Direction, size int) []byte {
	chunk := tx.borrow(size)
	tx.unpacked[dir] = append(tx.unpacked[dir], chunk)
	return chunk
}

func (tx *Transaction) borrow(size int) []byte {
	chunk := tx.session.Pool.Get(size)
	tx.derive(cap(chunk))
	return chunk
}

func (tx *Transaction) derive(size int) {
	tx.derived += size
	tx.session.derived += size
}

func (tx *Transaction) addUpkeep(size int) {
	tx.upkeep += size
	*tx.session.Pool.Account += size
	tx.derive(size)
}

// move copies data that has a chunk to itself to a larger one. The old one stays if it is in a field.
func (tx *Transaction) move(data []byte, size int, isInField bool) []byte {
	pool := tx.session.Pool
	larger := append(pool.Get(size), data...)
	for i, chunk := range tx.owned {
		if !isInField && len(data) > 0 && &chunk[:1][0] == &data[0] {
			pool.Put(chunk)
			tx.owned[i] = larger
			return larger
		}
	}
	tx.owned = append(tx.owned, larger)
	return larger
}

// dropUnpacked frees what a direction unpacked to, which may be far more than was sent, while the other goes on.
func (tx *Transaction) dropUnpacked(dir Direction) {
	if len(tx.unpacked[dir]) == 0 {
		return
	}
	tx.freeUnpacked(dir)
	tx.Fields = slices.Clone(tx.Fields) // views have the list as it was
	for i := range tx.Fields {
		if field := &tx.Fields[i]; field.Direction == dir && field.Buffer.Long {
			field.Data, field.Gist = nil, nil
		}
	}
}

func (tx *Transaction) freeUnpacked(dir Direction) {
	for _, chunk := range tx.unpacked[dir] {
		tx.derive(-cap(chunk))
		tx.session.Pool.Put(chunk)
	}
	tx.unpacked[dir] = nil
}

// release gives all back. It stays intact until the pool is recycled.
func (tx *Transaction) release() {
	for _, dir := range Directions {
		tx.freeUnpacked(dir)
	}
	for _, chunk := range tx.owned {
		tx.session.Pool.Put(chunk)
	}
	*tx.session.Pool.Account -= tx.upkeep
	tx.session.derived -= tx.derived
}
