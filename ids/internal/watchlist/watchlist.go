// Package watchlist looks up what traffic names among the indicators of feeds.
//
// Unlike text, a parser says where each value begins and ends, so nothing is searched: a value, and each part of
// it that could be an indicator, is a key of one hash table.
package watchlist

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"net/netip"
	"regexp"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/transform"
	"github.com/pinspot/pinspot/internal/feed"
	"github.com/pinspot/pinspot/internal/ioc"
	"github.com/pinspot/pinspot/internal/ioc/netset"
)

// A List is safe to share.
type List struct {
	table
	networks *netset.Table // nil if it has none
	allowed  *List         // likewise

	hashes     app.Algorithms
	longestURL int
	hasNames   bool // that may be those of files
}

// Load reads feeds, and those that list what is harmless.
func Load(feeds, allowLists []string, columns feed.Options) (l *List, warnings []error, err error) {
	l, warnings, err = load(feeds, columns)
	if err != nil || len(allowLists) == 0 {
		return l, warnings, err
	}
	allowed, more, err := load(allowLists, feed.Options{IsAllowList: true})
	l.allowed = allowed
	return l, append(warnings, more...), err
}

func load(feeds []string, options feed.Options) (*List, []error, error) {
	b := builder{List: &List{table: newTable()}}
	options.Expect = b.reserve
	var warnings []error
	for _, name := range feeds {
		more, err := feed.Read(name, options, b.addEntry)
		warnings = append(warnings, more...)
		if err != nil {
			return nil, warnings, err
		}
		if b.unfit > 0 {
			warnings = append(warnings, fmt.Errorf("%s: traffic has no field for %d of its indicators, such as %q: "+
				"they are only compared with the names of files", name, b.unfit, b.firstUnfit))
		}
		b.unfit = 0
	}
	if len(b.ranges) > 0 {
		b.networks = netset.New(b.ranges)
	}
	return b.List, warnings, nil
}

// Len returns the number of indicators.
func (l *List) Len() int { return len(l.indicators) }

// Hashes returns those that files must be hashed with.
func (l *List) Hashes() app.Algorithms { return l.hashes }

type builder struct {
	*List
	ranges     []netset.Range
	key        []byte
	unfit      int
	firstUnfit string
}

func (b *builder) addEntry(entry feed.Entry) {
	id := b.addIndicator(entry.Value, entry.Label, entry.Feed)
	switch value := entry.Value; entry.Kind {
	case ioc.Domain:
		b.hasNames = true
		b.addKey(id, ofDomain, bytes.TrimSuffix(value, []byte(".")))
		if other := ioc.OtherScript(value); other != nil {
			b.addKey(id, ofDomain, other)
		}
	case ioc.IPv4, ioc.IPv6:
		b.addHost(id, value)
	case ioc.Network:
		if first, last, ok := ioc.Bounds(value); ok {
			b.ranges = append(b.ranges, netset.Range{First: netset.AddressOf(first), Last: netset.AddressOf(last), ID: id})
		}
	case ioc.URL:
		b.addURL(id, value)
	case ioc.Email:
		b.addKey(id, ofMailbox, value)
	default:
		b.addOther(id, value)
	}
}

// addKey takes text in either letter case.
func (b *builder) addKey(id uint32, kind keyKind, text []byte) {
	b.key = transform.AppendLower(append(b.key[:0], byte(kind)), text)
	b.add(b.key, id)
}

// addHost adds one that hits only as itself, and not at a subdomain.
func (b *builder) addHost(id uint32, value []byte) {
	host := ioc.Split(value).Address()
	address, ok := ioc.ParseAddress(value)
	if !ok {
		address, ok = ioc.ParseAddress(host)
	}
	if ok {
		b.key = appendAddressKey(b.key[:0], address)
		b.add(b.key, id)
	} else {
		b.addKey(id, ofHost, withoutUser(host))
	}
}

func appendAddressKey(dst []byte, address netip.Addr) []byte {
	whole := address.As16()
	return append(append(dst, byte(ofAddress)), whole[:]...)
}

func withoutUser(host []byte) []byte { return host[bytes.LastIndexByte(host, '@')+1:] }

func (b *builder) addURL(id uint32, url []byte) {
	parts := ioc.Split(url)
	path, _, _ := bytes.Cut(parts.Path, []byte("#"))
	if len(path) <= len("/") {
		b.addHost(id, url)
		return
	}
	host := withoutUser(parts.Address())
	for _, name := range [...][]byte{host, ioc.OtherScript(host)} {
		if name != nil {
			b.key = appendPath(transform.AppendLower(append(b.key[:0], byte(ofURL)), name), path)
			b.longestURL = max(b.longestURL, len(b.key))
			b.add(b.key, id)
		}
	}
}

// appendPath undoes the escapes, which a feed and a client need not agree on.
func appendPath(dst, path []byte) []byte {
	for i := 0; i < len(path); i++ {
		if path[i] == '%' && i+2 < len(path) {
			if decoded, err := hex.AppendDecode(dst, path[i+1:i+3]); err == nil {
				dst = decoded
				i += 2
				continue
			}
		}
		dst = append(dst, path[i])
	}
	return dst
}

var (
	algorithmsByDigits = map[int]app.Algorithm{32: app.MD5, 40: app.SHA1, 64: app.SHA256}
	fingerprint        = regexp.MustCompile(`^(?i)[tqd]\w{9}_[0-9a-f]{12}_[0-9a-f]{12}$`) // a JA4
)

func (b *builder) addOther(id uint32, value []byte) {
	digits := withoutSeparators(nil, value)
	algorithm, isHash := algorithmsByDigits[len(digits)]
	switch {
	case isHash && ioc.KindOf(digits) == ioc.Hash:
		b.hashes[algorithm] = true
		b.addKey(id, ofDigest, digits)
	case fingerprint.Match(value):
		b.addKey(id, ofDigest, value)
	default:
		if b.unfit == 0 {
			b.firstUnfit = string(value)
		}
		b.unfit++
		b.hasNames = true
		b.addKey(id, ofFileName, value)
	}
}

func withoutSeparators(dst, digest []byte) []byte {
	for _, c := range digest {
		if c != ':' && c != ' ' {
			dst = append(dst, c)
		}
	}
	return dst
}
