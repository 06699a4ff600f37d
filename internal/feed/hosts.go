package feed

import (
	"bytes"
	"net/netip"
	"strings"

	"github.com/pinspot/pinspot/internal/ioc"
)

// localNames are in the hosts file of every machine, and so at the top of most block lists.
var localNames = wordsOf(`localhost localhost.localdomain localhost4 localhost4.localdomain4 localhost6
	localhost6.localdomain6 local broadcasthost loopback 0.0.0.0 127.0.0.1 :: ::1`)

func isLocalName(name []byte) bool {
	lower := strings.ToLower(string(name))
	return localNames[lower] || strings.HasPrefix(lower, "ip6-") && !strings.Contains(lower, ".")
}

// hostsAddress reads the first word of a line. Compact lists write 0.0.0.0 as 0.
func hostsAddress(word []byte) (netip.Addr, bool) {
	if string(word) == "0.0.0.0" || string(word) == "0" {
		return netip.IPv4Unspecified(), true
	}
	if len(word) == 0 || word[0]-'0' > 9 && bytes.IndexByte(word, ':') < 0 {
		return netip.Addr{}, false
	}
	return ioc.ParseAddress(word)
}

// leadsNowhere reports whether an address cannot be an attacker's. Debian's boilerplate has fe00::0.
func leadsNowhere(address netip.Addr) bool {
	return !address.IsGlobalUnicast() || address == netip.AddrFrom16([16]byte{0xfe})
}

// commonAddress returns the address to which all of several lines send their names, or nil.
func commonAddress(lines sample) (common []byte) {
	count := 0
	for _, line := range lines {
		word, names := cutWord(withoutComment(line))
		address, isAddress := hostsAddress(word)
		switch {
		case !isAddress || len(names) == 0 || leadsNowhere(address):
		case common != nil && !bytes.Equal(word, common):
			return nil
		default:
			common = word
			count++
		}
	}
	if count < 2 || 2*count < len(lines) {
		return nil
	}
	return common
}

func isHosts(_ []byte, lines sample) bool {
	sink := commonAddress(lines)
	return lines.mostly(func(line []byte) bool {
		word, names := cutWord(withoutComment(line))
		name, _ := cutWord(names)
		address, isAddress := hostsAddress(word)
		isSink := isAddress && (leadsNowhere(address) || bytes.Equal(word, sink))
		return isSink && (isHost(name) || isLocalName(name))
	})
}

func (p *parser) readHosts(text []byte) error {
	l := p.newList(text)
	l.read(text, l.addHosts)
	return nil
}

// addHosts takes the names on a line of a hosts file.
func (l list) addHosts(line []byte) bool {
	word, names := cutWord(line)
	address, isAddress := hostsAddress(word)
	if !isAddress || len(names) == 0 {
		return false
	}
	if !leadsNowhere(address) || string(word) == "0" {
		name, _ := cutWord(names)
		isSink := leadsNowhere(address) || address.IsPrivate() || bytes.Equal(word, l.sink)
		if !isSink || ioc.KindOf(name) != ioc.Domain || isFileName(name) {
			return false
		}
	}
	if !leadsNowhere(address) {
		l.note(isSinkGuess, word)
	}
	names, _, _ = bytes.Cut(names, []byte{'#'})
	for name := range bytes.FieldsSeq(names) {
		l.addHostName(name)
	}
	return true
}

func (p *parser) addHostName(name []byte) {
	indicator := ioc.Parse(name)
	mayBeLocal := indicator.Kind != ioc.Domain || hasPrefix(indicator.Value, "localhost")
	switch {
	case mayBeLocal && isLocalName(indicator.Value):
	case indicator.Kind == ioc.Other:
		p.note(isTooCommon, name)
	default:
		p.emit(indicator, "")
	}
}
