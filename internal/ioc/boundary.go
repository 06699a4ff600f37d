package ioc

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/pinspot/pinspot/internal/ioc/escape"
)

// These many bytes around an occurrence decide whether it stands alone.
const (
	ContextBefore = maxRecordLead + maxCellLead
	ContextAfter  = maxToken + maxCellLead
)

// A Verdict says whether an occurrence is its indicator, or a part of a different one.
type Verdict uint8

// The verdicts, of which the lesser of two holds.
const (
	PartOfOther Verdict = iota
	Doubtful
	Alone
)

func verdictOf(isAlone bool) Verdict {
	if isAlone {
		return Alone
	}
	return PartOfOther
}

// inText judges text[start:end] by the characters beside it.
func (k Kind) inText(text []byte, start, end int) Verdict {
	before, value, after := text[:start], text[start:end], text[end:]
	switch k {
	case Domain:
		return min(opensName(before, after), endsName(after))
	case IPv4, IPv6, Network:
		return min(opensAddress(before, value), endsAddress(value, after))
	case Hash:
		before, after = withoutPadding(before, after)
		return min(opens(before, hexDigit), verdictOf(!startsWith(after, hexDigit)))
	case URL:
		return min(opensURL(before, value, after), endsURL(value, after))
	case Email:
		return min(opens(before, labelByte), verdictOf(!endsWith(before, labelByte, dot)), endsName(after))
	default:
		return Alone
	}
}

// opens judges whether a value may follow before, which must not end in a character that would extend it.
func opens(before []byte, extending uint8) Verdict {
	if !endsWith(before, extending) {
		return Alone
	}
	last := escape.Last(before)
	if last.Size == 0 || last.Value < 0x80 && classes[byte(last.Value)]&extending != 0 {
		return PartOfOther
	}
	return isEscape(before, len(before)-last.Size)
}

func opensName(before, after []byte) Verdict {
	isInFileName := bytes.HasPrefix(after, []byte("_")) || bytes.HasSuffix(before, []byte("https_")) || bytes.HasSuffix(before, []byte("http_"))
	if isInFileName && bytes.HasSuffix(before, []byte("_")) {
		return max(Doubtful, opens(before, labelByte))
	}
	return opens(before, labelByte)
}

// endsName allows the dot that ends a sentence or a fully qualified name.
func endsName(after []byte) Verdict {
	switch {
	case startsWith(after, dot, labelByte):
		return endsInPort(after[1:])
	case !startsWith(after, labelByte):
		return endsBeforePercent(after)
	case after[0] == '_' && escape.First(after).Size == 0:
		return Doubtful // no top-level domain has one, but the name of a file may
	}
	return verdictOf(after[0] == '_' || isPrefetchSuffix(after))
}

func endsBeforePercent(after []byte) Verdict {
	next := escape.Percent(after)
	class := classes[byte(next.Value)]
	if next.Size > 0 && (class&labelByte != 0 || class == dot && startsWith(after[next.Size:], labelByte)) {
		return Doubtful
	}
	return Alone
}

// isPrefetchSuffix knows what Windows puts after the name of a program that it has run.
func isPrefetchSuffix(after []byte) bool {
	const hashEnd, size = len("-1234ABCD"), len("-1234ABCD.pf")
	return len(after) >= size && after[0] == '-' && consistsOf(after[1:hashEnd], hexDigit) &&
		bytes.EqualFold(after[hashEnd:size], []byte(".pf"))
}

// services are the ports that tcpdump most often gives by name.
var services = []string{"http", "https", "http-alt", "domain", "ssh", "smtp", "ftp", "telnet", "ntp", "ircd"}

// endsInPort judges what follows a host and a dot. tcpdump and BSD's netstat write a port there, and
// an OID or a version has a small number.
func endsInPort(text []byte) Verdict {
	const maxPort, maxOctet, minService = 65535, 255, 10
	word := text[:spanOf(text, labelByte)]
	rest := text[len(word):]
	inTcpdump := bytes.HasPrefix(rest, []byte(": ")) || bytes.HasPrefix(rest, []byte(" > "))
	if !consistsOf(word, digit) {
		return verdictOf(inTcpdump && slices.Contains(services, string(word)))
	}
	port, err := strconv.Atoi(string(word))
	switch {
	case err != nil || port > maxPort || startsWith(rest, dot, labelByte):
		return PartOfOther
	case inTcpdump || port > maxOctet:
		return Alone
	case port >= minService:
		return Doubtful
	}
	return PartOfOther
}

// startsAsIPv4 tells the families apart by the first sign between numbers.
func startsAsIPv4(address []byte) bool { return startsWith(address[spanOf(address, digit):], dot) }

func opensAddress(before, address []byte) Verdict {
	switch {
	case hasAllGroups(address):
		return opens(before, hexDigit)
	case !startsAsIPv4(address):
		return opensIPv6(before)
	case endsWith(before, digit, dot):
		return PartOfOther
	}
	verdict := opens(before, digit)
	if verdict == Doubtful && spanOf(address, digit) == 1 {
		return PartOfOther // dst=203.0.113.7 is no escaped space before 3.0.113.7
	}
	return verdict
}

// opensIPv6 tells the group in "fe80:" from the word in "src:".
func opensIPv6(before []byte) Verdict {
	if !endsWith(before, colon) {
		return opens(before, hexDigit)
	}
	const groupDigits = 4
	rest := before[:len(before)-1]
	for digits := 0; digits <= groupDigits; digits++ {
		if !endsWith(rest, hexDigit) {
			return verdictOf(endsWith(rest, otherLetter|joiner) || digits == 0 && !endsWith(rest, colon))
		}
		rest = rest[:len(rest)-1]
	}
	return Alone
}

func endsAddress(address, after []byte) Verdict {
	switch {
	case startsWith(after, dot, digit):
		return endsInPort(after[1:])
	case startsAsIPv4(address):
		return verdictOf(!startsWith(after, digit))
	case hasAllGroups(address):
		return verdictOf(!startsWith(after, hexDigit))
	}
	return verdictOf(!startsWith(after, hexDigit) && !startsWith(after, colon, hexDigit|colon))
}

// hasAllGroups reports whether an address is IPv6 that no group could extend, so that one is a port.
func hasAllGroups(address []byte) bool {
	const groups = 8
	return bytes.Count(address, []byte{':'}) == groups-1 && !bytes.Contains(address, []byte("::"))
}

// Windows' Amcache has four zeros before a SHA-1, and an MD5 in a field for SHA-512 has the most.
const minPadding, maxPadding = 4, 96

// withoutPadding takes off the zeros with which a tool has filled the field of a hash.
func withoutPadding(before, after []byte) (left, right []byte) {
	nearBefore, nearAfter := before[max(0, len(before)-maxPadding):], after[:min(len(after), maxPadding)]
	leading := len(nearBefore) - len(bytes.TrimRight(nearBefore, "0"))
	if leading >= minPadding {
		before = before[:len(before)-leading]
	}
	trailing := len(nearAfter) - len(bytes.TrimLeft(nearAfter, "0"))
	if trailing >= minPadding {
		after = after[trailing:]
	}
	return before, after
}

// IsPadded reports whether the hash at text[start:end] has a tool's zeros beside it.
func IsPadded(text []byte, start, end int) bool {
	before, after := withoutPadding(text[:start], text[end:])
	return len(before)+len(after) < len(text)-(end-start)
}

func opensURL(before, url, after []byte) Verdict {
	if schemeLen(url) > 0 {
		return Alone // in memory and in binaries, any byte may come first
	}
	host, _, _ := bytes.Cut(url[:pathStart(url)], []byte{':'})
	if hostKind(host) == IPv4 {
		return min(opens(before, labelByte), opensAddress(before, host))
	}
	return opensName(before, after)
}

// endsURL takes a path that goes on for another one, unless what follows could not be part of it.
func endsURL(url, after []byte) Verdict {
	hasPath := pathStart(url) < len(url)
	switch {
	case !endsWith(url, labelByte):
		return Alone
	case !hasPath:
		return endsName(after)
	}
	goesOn := startsWith(after, labelByte) && escape.First(after).Size == 0 || startsWith(after, dot, labelByte)
	return verdictOf(!goesOn)
}

// spanOf counts the bytes of these classes with which text starts, as far as any rule cares.
func spanOf(text []byte, class uint8) (size int) {
	for size < min(len(text), maxToken) && classes[text[size]]&class != 0 {
		size++
	}
	return size
}

// startsWith reports whether the first bytes of text are of the given classes.
func startsWith(text []byte, sequence ...uint8) bool {
	for i, class := range sequence {
		if i >= len(text) || classes[text[i]]&class == 0 {
			return false
		}
	}
	return true
}

func endsWith(text []byte, sequence ...uint8) bool {
	return startsWith(text[max(0, len(text)-len(sequence)):], sequence...)
}
