package patternset

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"runtime"
	"slices"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/pinspot/pinspot/internal/ioc"
	"github.com/pinspot/pinspot/internal/ioc/netset"
	"github.com/pinspot/pinspot/match"
)

// manyPatterns take so much memory that it pays to collect garbage at the right moment.
const manyPatterns = 200_000

// A compiler gives the patterns of a list their entries.
type compiler struct {
	*Set
	patterns [][]byte
	entries  []match.Pattern
	holes    *netset.Table // the addresses that are allowed
	urls     []uint32
	ranged   []uint32 // the networks, and the addresses of IPv6
}

func (l *list) compile() (*Set, error) {
	if len(l.texts) > match.MaxPatterns {
		return nil, fmt.Errorf("%d patterns, and the limit is %d", len(l.texts), match.MaxPatterns)
	}
	c := compiler{Set: l.set, patterns: l.texts, holes: netset.Merge(l.allowed.ranges)}
	ignoreCase := l.options.IgnoreCase || l.options.SmartCase && !l.hasCapital
	for id, text := range l.texts {
		if ignoreCase {
			c.rules[id] |= ignoresCase
		}
		if c.IsIndicator(id) && l.allowed.covers(ioc.Indicator{Value: text, Kind: c.rules[id].kind()}, c.holes) {
			c.rules[id] |= isAllowed
		}
	}
	c.reserve()
	c.linkDuplicates()
	c.addPatterns()
	c.addSites()
	c.dropWhatGoesWithoutSaying()
	l.texts = nil
	if err := c.buildMatcher(); err != nil {
		return nil, err
	}
	c.buildNetworks()
	c.allowed = l.allowed.exceptionsTo(c.Set, c.holes)
	return c.Set, nil
}

// buildMatcher lets go of the list first, so that the tables can take its place.
func (c *compiler) buildMatcher() (err error) {
	entries := c.entries
	c.patterns, c.entries = nil, nil
	if c.Len() > manyPatterns {
		runtime.GC()
	}
	if len(entries) > 0 {
		c.matcher, err = match.Compile(entries)
	}
	return err
}

func (c *compiler) buildNetworks() {
	ranges := make([]netset.Range, 0, len(c.ranged))
	for _, id := range c.ranged {
		indicator := ioc.Indicator{Value: c.Text(int(id)), Kind: c.rules[id].kind()}
		ranges = c.holes.AppendOutside(ranges, rangeOf(indicator, id))
	}
	c.networks = netset.New(ranges)
}

// reserve spares the copies that growing would leave behind, for all but rare spellings.
func (c *compiler) reserve() {
	var kinds [kindBits + 1]int
	var extras, extraBytes int
	for id, r := range c.rules {
		kinds[r.kind()]++
		if r.kind() == ioc.URL || r.kind() == ioc.Network {
			extras++
			extraBytes += len(c.patterns[id])
		}
	}
	entries := c.Len() - kinds[ioc.Network]
	c.entries = make([]match.Pattern, 0, entries)
	c.roles = make([]role, 0, entries)
	c.owners = make([]uint32, 0, entries)
	c.whole = map[int][]byte{}
	c.texts = make([]uint32, c.Len())
	c.next = make([]uint32, c.Len())
	c.extras = textList{make([]byte, 0, extraBytes), make([]uint32, 0, extras)}
	c.ranged = make([]uint32, 0, kinds[ioc.Network]+kinds[ioc.IPv6])
	c.urls = make([]uint32, 0, kinds[ioc.URL])
}

// linkDuplicates fills c.next. It does nothing else, so that its misses of the cache overlap.
func (c *compiler) linkDuplicates() {
	seen := newLatest(c.Len())
	for id, text := range c.patterns {
		earlier, isDuplicate := seen.swap(text, uint32(id), func(other uint32) bool {
			return c.rules[other] == c.rules[id] && bytes.Equal(c.patterns[other], text)
		})
		if isDuplicate {
			c.next[earlier] = uint32(id)
		}
	}
}

func (c *compiler) addPatterns() {
	isDuplicate := make([]bool, c.Len())
	for id, text := range c.patterns {
		if isDuplicate[id] {
			continue
		}
		first := len(c.entries)
		c.addPattern(uint32(id), text)
		if first < len(c.entries) && c.roles[first] == itself {
			c.texts[id] = uint32(first)
		} else {
			c.texts[id] = firstExtra + c.extras.add(text)
		}
		for same := c.next[id]; same != 0; same = c.next[same] {
			isDuplicate[same] = true
			c.texts[same] = c.texts[id]
		}
	}
}

func (c *compiler) addPattern(id uint32, text []byte) {
	r := c.rules[id]
	c.survey.addLength(len(text))
	if r&isIndicator == 0 {
		c.addEntry(text, itself, id, r)
		return
	}
	c.survey.addIndicator(text, r.kind())
	if r&isAllowed != 0 {
		return
	}
	switch r.kind() {
	case ioc.Network:
		c.ranged = append(c.ranged, id)
	case ioc.URL:
		c.urls = append(c.urls, id)
	case ioc.IPv4, ioc.IPv6:
		c.addAddress(id, text)
	case ioc.Domain:
		c.addEntry(text, itself, id, r)
		c.addEntry(ioc.OtherScript(text), inOtherScript, id, r)
	default:
		c.addEntry(text, itself, id, r)
	}
	if !isASCII(text) && utf8.Valid(text) && 2*len(text) <= match.MaxPatternLen {
		units := utf16.Encode([]rune(string(text)))
		little, _ := binary.Append(nil, binary.LittleEndian, units) // numbers always encode
		big, _ := binary.Append(nil, binary.BigEndian, units)
		c.addEntry(little, littleEndian, id, r|rawBytes)
		c.addEntry(big, bigEndian, id, r|rawBytes)
	}
}

func (c *compiler) addAddress(id uint32, text []byte) {
	r, parts := c.rules[id], ioc.Split(text)
	if len(parts.Port) == 0 {
		c.addEntry(text, itself, id, r)
	} else {
		c.addEntry(parts.Address(), addressOfPort, id, r)
	}
	if r.kind() == ioc.IPv4 {
		return
	}
	address, _ := ioc.ParseAddress(parts.Address())
	c.ranged = append(c.ranged, id)
	canonical := address.AppendTo(nil)
	if !bytes.EqualFold(canonical, parts.Address()) {
		c.addEntry(canonical, canonicalAddress, id, r)
	}
}

// rangeOf returns the addresses of a network or of an address.
func rangeOf(indicator ioc.Indicator, id uint32) netset.Range {
	if indicator.Kind == ioc.Network {
		first, last, _ := ioc.Bounds(indicator.Value)
		return netset.Range{First: netset.AddressOf(first), Last: netset.AddressOf(last), ID: id}
	}
	address, _ := ioc.ParseAddress(ioc.Split(indicator.Value).Address())
	return netset.Range{First: netset.AddressOf(address), Last: netset.AddressOf(address), ID: id}
}

// addEntry adds nothing for no text. Text that the matcher cannot fold becomes the spellings of its end.
func (c *compiler) addEntry(text []byte, part role, owner uint32, r rule) {
	if len(text) == 0 {
		return
	}
	c.survey.addLength(len(text))
	if r&isIndicator != 0 && r&rawBytes == 0 {
		c.survey.addKey(text)
		if part != itself {
			c.survey.addBytes(text)
		}
	}
	ignoreCase := r&ignoresCase != 0 || r.kind().IgnoresCase()
	spellings := [][]byte{text}
	if ignoreCase && r&rawBytes == 0 && hasCaseBeyondASCII(text) {
		spellings = tailSpellings(text)
		part |= tailOnly
		c.survey.addLength(maxFoldGrowth * len(text))
	}
	for _, spelling := range spellings {
		if part&tailOnly != 0 {
			c.whole[len(c.entries)] = text
		}
		c.entries = append(c.entries, match.Pattern{Bytes: spelling, IgnoreCase: ignoreCase})
		c.roles = append(c.roles, part)
		c.owners = append(c.owners, owner)
	}
}

func (c *compiler) dropWhatGoesWithoutSaying() {
	if len(c.entries) == c.Len() && len(c.extras.ends) == 0 && countsUp(c.texts) {
		c.texts, c.owners = nil, nil
	}
	if !slices.ContainsFunc(c.next, func(id uint32) bool { return id != 0 }) {
		c.next = nil
	}
	if len(c.labels) == 1 {
		c.labelOf = nil
	}
}

func countsUp(numbers []uint32) bool {
	for i, n := range numbers {
		if n != uint32(i) {
			return false
		}
	}
	return true
}
