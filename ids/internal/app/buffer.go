package app

import (
	"slices"

	"github.com/pinspot/pinspot/ids/internal/transform"
)

// A Buffer is a part of the traffic that rules can inspect. It is known by its address.
type Buffer struct {
	Name string // its sticky keyword
	Ways Ways

	Aliases    []string        // other sticky keywords
	Modifiers  []string        // keywords that move the content before them here; in Snort 3 they are sticky
	RegexFlags string          // letters that move a regular expression here
	Parts      map[string]Part // what Snort 3's sticky keywords can select, by their argument

	// StandsFor makes this another name for a common buffer, in this protocol and these ways only.
	StandsFor *Buffer

	Repeats bool // a transaction may have several, each inspected by itself
	Listed  bool // those values are a list, so a rule that names the buffer twice may mean two of them
	Common  bool // its values differ little between transactions, so they make poor prefilter patterns
	Long    bool // it may hold many kilobytes, in which a short literal hits all the time
	Lower   bool // it never holds a capital letter
	Hidden  bool // it serves the record or a keyword of the protocol's own, and its name is no keyword

	Holds Observable // what indicators to look its values up among

	index    int
	protocol *Protocol // nil for a common one
}

// An Observable is a kind of value that feeds of indicators list.
type Observable uint8

// The observables.
const (
	HostName    Observable = iota + 1 // or an address as text; a port may follow
	Address                           // of 4 or 16 bytes
	Resource                          // the path and query of a URL whose host is the transaction's first HostName, or a whole URL
	Digest                            // as text: a hash in hex, with or without colons, or a fingerprint of a client
	Mailbox                           // one or more addresses of mail, amid other text
	Certificate                       // in DER
)

// A Part is a piece of a buffer.
type Part struct {
	Of        *Buffer // nil for the buffer that has the part
	TakesName bool
	Select    func(name string) transform.Transform
}

// The common buffers. Those of packets come before Payload. Those after it belong to transactions, as all of a protocol's do.
var (
	// Payload is that of a packet, or reassembled.
	Payload = &Buffer{Name: "pkt_data", Aliases: []string{"raw_data"}, Ways: BothWays, Long: true}

	FileData = &Buffer{Name: "file.data", Aliases: []string{"file_data"}, Ways: BothWays, Repeats: true, Listed: true, Long: true}
	FileName = &Buffer{Name: "file.name", Ways: BothWays, Repeats: true, Listed: true}

	// Raised has the code of each event that a transaction has raised.
	Raised = &Number{Buffer: Buffer{Name: "app-layer-event", Ways: BothWays, Repeats: true, Listed: true, Hidden: true}, Bits: 16}
)

var commonBuffers = numbered(slices.Concat(packetBuffers, []*Buffer{Payload, &Raised.Buffer}, fileBuffers))

func numbered(buffers []*Buffer) []*Buffer {
	for i, b := range buffers {
		b.index = i
	}
	return buffers
}

func (b *Buffer) String() string { return b.Name }

// Index returns the buffer's place in its table.
func (b *Buffer) Index() int { return b.index }

// InTransaction reports whether a protocol's parser fills the buffer.
func (b *Buffer) InTransaction() bool { return b.index > Payload.index }

// IsOfFiles reports whether any protocol's files fill the buffer.
func (b *Buffer) IsOfFiles() bool { return slices.Contains(fileBuffers, b) }

// A BufferSet is a set of buffers. The zero value is empty.
type BufferSet []bool

// Add puts buffers in the set.
func (s *BufferSet) Add(buffers ...*Buffer) {
	for _, b := range buffers {
		for len(*s) <= b.index {
			*s = append(*s, false)
		}
		(*s)[b.index] = true
	}
}

// Has reports whether b is in the set.
func (s BufferSet) Has(b *Buffer) bool { return b.index < len(s) && s[b.index] }

// A Number is an integer field. Unless it is Hidden, its name is a keyword that takes a comparison.
// Its value is held as the bytes of its buffer, highest first.
type Number struct {
	Buffer
	Bits int // 8, 16, 32 or 64

	Names map[string]uint64 // that rules may have in place of values, in lower case
}

// NumberIn returns the value that the bytes of a Number hold.
func NumberIn(data []byte) (value uint64) {
	for _, b := range data {
		value = value<<8 | uint64(b)
	}
	return value
}

// An Event is something odd that a parser can meet. Rules ask for it with app-layer-event:protocol.name.
type Event struct {
	Name string

	fullName string
	code     uint64
	protocol *Protocol
}

// Code returns the value of Raised that stands for the event.
func (e *Event) Code() uint64 { return e.code }

// Protocol returns the protocol that raises the event.
func (e *Event) Protocol() *Protocol { return e.protocol }
