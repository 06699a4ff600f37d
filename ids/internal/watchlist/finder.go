package watchlist

import (
	"bytes"
	"encoding/hex"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/transform"
	"github.com/pinspot/pinspot/internal/ioc"
	"github.com/pinspot/pinspot/internal/ioc/netset"
)

// A Sort says what an indicator was seen as.
type Sort uint8

// The sorts. Their order gives the sids of alerts.
const (
	Address Sort = iota
	Name
	URL
	Mailbox
	Fingerprint
	Certificate
	File
)

func (s Sort) String() string {
	return [...]string{"address", "name", "URL", "mailbox", "fingerprint", "certificate", "file"}[s]
}

// A Hit is an indicator in traffic.
type Hit struct {
	Sort                   Sort
	Indicator, Label, Feed string
	Doubt                  string // empty if there is none

	Seen       []byte
	Start, End int // of the indicator in Seen

	id uint32
}

// A Finder gathers the hits of one packet or transaction, each indicator once. It is for one goroutine.
type Finder struct {
	Hits []Hit

	list     *List
	allowed  *Finder
	found    [mostOfOneKey]uint32
	key, url []byte
}

// NewFinder returns one without hits.
func (l *List) NewFinder() *Finder {
	f := &Finder{list: l}
	if l.allowed != nil {
		f.allowed = l.allowed.NewFinder()
	}
	return f
}

// Reset forgets the hits.
func (f *Finder) Reset() { f.Hits = f.Hits[:0] }

// unlessAllowed takes back what a look finds, if it finds something in the allow lists too.
func (f *Finder) unlessAllowed(look func(*Finder)) {
	before := len(f.Hits)
	look(f)
	if len(f.Hits) == before || f.allowed == nil {
		return
	}
	f.allowed.Reset()
	look(f.allowed)
	if slices.ContainsFunc(f.allowed.Hits, func(h Hit) bool { return h.Doubt == "" }) {
		f.Hits = f.Hits[:before]
	}
}

// mostHits bounds the alerts of one transaction.
const mostHits = 64

// note returns the new hit, or nil.
func (f *Finder) note(id uint32, sort Sort, seen []byte, start, end int) *Hit {
	if len(f.Hits) == mostHits || slices.ContainsFunc(f.Hits, func(h Hit) bool { return h.id == id }) {
		return nil
	}
	listed := f.list.indicators[id]
	from := f.list.sources[listed.source]
	f.Hits = append(f.Hits, Hit{
		Sort: sort, Indicator: string(f.list.bytesOf(listed.stretch)), Label: from.label, Feed: from.feed,
		Seen: bytes.Clone(seen), Start: start, End: end, id: id,
	})
	return &f.Hits[len(f.Hits)-1]
}

// lookUp notes the indicators of a kind that are seen[start:end], in either letter case.
func (f *Finder) lookUp(kind keyKind, sort Sort, seen []byte, start, end int) {
	if !f.list.has[kind] {
		return
	}
	f.key = transform.AppendLower(append(f.key[:0], byte(kind)), seen[start:end])
	for _, id := range f.list.find(&f.found, f.key) {
		f.note(id, sort, seen, start, end)
	}
}

// Endpoint looks up an address. A port of 0 is not known.
func (f *Finder) Endpoint(address netip.Addr, port uint16) {
	f.unlessAllowed(func(f *Finder) { f.address(address, port) })
}

func (f *Finder) address(address netip.Addr, port uint16) {
	note := func(id uint32) *Hit {
		text := address.AppendTo(nil)
		return f.note(id, Address, text, 0, len(text))
	}
	f.key = appendAddressKey(f.key[:0], address)
	for _, id := range f.list.find(&f.found, f.key) {
		if hit := note(id); hit != nil && port != 0 && hasOtherPort(hit.Indicator, port) {
			hit.Doubt = "it is listed with another port"
		}
	}
	if f.list.networks != nil {
		for network := range f.list.networks.Holding(netset.AddressOf(address)) {
			note(network.ID)
		}
	}
}

func hasOtherPort(indicator string, port uint16) bool {
	if _, isBare := ioc.ParseAddress([]byte(indicator)); isBare {
		return false
	}
	listed := ioc.Split([]byte(indicator)).Port
	return len(listed) > 0 && string(listed[1:]) != strconv.Itoa(int(port))
}

// Value looks up a buffer's value. The host is that of its transaction, for a resource that has none.
func (f *Finder) Value(holds app.Observable, value, host []byte) {
	switch holds {
	case app.HostName:
		f.unlessAllowed(func(f *Finder) { f.host(value) })
	case app.Address:
		if address, ok := netip.AddrFromSlice(value); ok {
			f.Endpoint(address, 0)
		}
	case app.Resource:
		f.unlessAllowed(func(f *Finder) { f.resource(value, host) })
	case app.Digest:
		f.unlessAllowed(func(f *Finder) { f.digest(value) })
	case app.Mailbox:
		f.mailboxes(value)
	case app.Certificate:
		digester := app.NewDigester(f.list.hashes)
		_, _ = digester.Write(value)
		sums := digester.Sums()
		f.unlessAllowed(func(f *Finder) { f.sums(Certificate, &sums) })
	}
}

// longestName is that of DNS. Only so much of the end of a longer one can be a domain.
const longestName = 255

func (f *Finder) host(value []byte) {
	name := value
	if bytes.IndexByte(name, ':') >= 0 {
		name = ioc.Split(value).Address()
	}
	name = bytes.TrimSuffix(name, []byte("."))
	if mayBeAddress := len(name) > 0 && (isDigit(name[len(name)-1]) || bytes.IndexByte(name, ':') >= 0); mayBeAddress {
		if address, ok := ioc.ParseAddress(name); ok {
			f.address(address, 0)
			return
		}
	}
	f.lookUp(ofHost, Name, name, 0, len(name))
	for start := range labelStarts(name) {
		f.lookUp(ofDomain, Name, name, start, len(name))
	}
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// labelStarts yields where a name starts, and each of its parents but the last.
func labelStarts(name []byte) func(yield func(int) bool) {
	return func(yield func(int) bool) {
		for start := 0; ; {
			dot := bytes.IndexByte(name[start:], '.')
			if dot < 0 && start > 0 || len(name)-start <= longestName && !yield(start) || dot < 0 {
				return
			}
			start += dot + 1
		}
	}
}

func (f *Finder) digest(text []byte) {
	var room [128]byte
	digits := withoutSeparators(room[:0], text)
	f.lookUp(ofDigest, Fingerprint, digits, 0, len(digits))
}

func (f *Finder) sums(sort Sort, sums *app.Digests) {
	for _, sum := range sums {
		var room [128]byte
		digits := hex.AppendEncode(room[:0], sum)
		f.lookUp(ofDigest, sort, digits, 0, len(digits))
	}
}

func (f *Finder) mailboxes(text []byte) {
	for word := range bytes.FieldsFuncSeq(text, func(r rune) bool { return r <= ' ' || strings.ContainsRune(`<>,;:"()`, r) }) {
		at := bytes.LastIndexByte(word, '@')
		if at < 0 {
			continue
		}
		f.unlessAllowed(func(f *Finder) {
			f.lookUp(ofMailbox, Mailbox, word, 0, len(word))
			f.host(word[at+1:])
		})
	}
}

// File looks up the hashes of a file that is whole, and the last part of its name.
func (f *Finder) File(file *app.FileSummary) {
	f.unlessAllowed(func(f *Finder) {
		if file.IsWhole() {
			f.sums(File, &file.Digests)
		}
		if f.list.hasNames {
			f.fileName(file.Name)
		}
	})
}

// fileName takes a domain for the name of a file too, since a feed's svch0st.exe reads as one.
func (f *Finder) fileName(path []byte) {
	start := bytes.LastIndexAny(path, `/\`) + 1
	f.lookUp(ofDomain, File, path, start, len(path))
	f.lookUp(ofFileName, File, path, start, len(path))
}
