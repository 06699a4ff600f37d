package feed

import (
	"bytes"
	"regexp"
	"slices"
)

// Block lists come as pieces of configuration for resolvers, servers and firewalls.

var dnsmasqOptions = []string{
	"address=/", "server=/", "local=/", "ipset=/", "nftset=/", `address="/`, `server="/`, `local="/`, `ipset="/`, `nftset="/`,
}

// A directive is a line that names one thing, in the first group of its pattern.
type directive struct {
	openings []string // spare most lines the pattern
	pattern  func() *regexp.Regexp
}

var directives = []directive{
	{[]string{"local-zone:", "local-data:"}, lazily(`^local-\w+:\s*["']?([^"'\s]+)`)},            // Unbound
	{[]string{`zone "`}, lazily(`^zone "([^"]+)"`)},                                              // BIND
	{[]string{"deny ", "Deny ", "Require not ip "}, lazily(` ([\w.:/-]*[.:][\w.:/-]+);?$`)},      // nginx, Apache
	{[]string{"add "}, lazily(`^add (?:.*\baddress=|\S+ )([[:xdigit:]]*[.:][[:xdigit:].:/-]+)`)}, // RouterOS, ipset
	{[]string{"-A ", "-I ", "iptables ", "ip6tables "}, lazily(` -[sd] (\S+) .*-j (?:DROP|REJECT)`)},
}

// allowingZone matches the types of Unbound's zones that let names resolve.
var allowingZone = lazily(`\s(?:(?:always_|type)?transparent|nodefault)\b`)

// sectionOpenings start the lines that only frame the directives.
var sectionOpenings = []string{"server:", "create ", "/ip firewall", "/ipv6 firewall", "}", "type ", "file "}

// directiveTarget returns what a line names, or nil if it is no directive.
func directiveTarget(line []byte) []byte {
	for _, d := range directives {
		if !hasPrefix(line, d.openings...) {
			continue
		}
		parts := d.pattern().FindSubmatch(line)
		if parts != nil {
			return parts[1]
		}
	}
	return nil
}

func isDirective(line []byte) bool {
	return hasPrefix(line, dnsmasqOptions...) || directiveTarget(withoutComment(line)) != nil
}

func isConfiguration(_ []byte, lines sample) bool {
	return slices.ContainsFunc(lines, isDirective) && lines.mostly(func(line []byte) bool {
		return isDirective(line) || hasPrefix(line, sectionOpenings...)
	})
}

func (p *parser) readConfiguration(text []byte) error {
	for line := range p.lines(text) {
		line = withoutComment(line)
		switch {
		case isComment(line) || p.addDirective(line) || hasPrefix(line, sectionOpenings...):
		case isSure(line):
			p.addValue(line, "")
		default:
			p.note(isNotUnderstood, line)
		}
	}
	return nil
}

func (p *parser) addDirective(line []byte) bool {
	if hasPrefix(line, dnsmasqOptions...) {
		p.addDnsmasq(line)
		return true
	}
	target := directiveTarget(line)
	switch {
	case target == nil:
		return false
	case hasPrefix(line, "local-zone:") && allowingZone().Match(line):
		p.note(isException, line)
	case !hasPrefix(target, "localhost") || !isLocalName(bytes.TrimSuffix(target, []byte{'.'})):
		p.addBlocked(target, "")
	}
	return true
}

// addDnsmasq takes OPTION=/NAME/.../ANSWER. A server that is named resolves the names as usual.
func (p *parser) addDnsmasq(line []byte) {
	parts := bytes.Split(bytes.TrimSuffix(line, []byte{'"'}), []byte{'/'})
	names, answer := parts[1:len(parts)-1], parts[len(parts)-1]
	host, _, _ := bytes.Cut(answer, []byte{'#'})
	address, isAddress := hostsAddress(host)
	isBlocking := len(answer) == 0 || isAddress && address.IsUnspecified()
	switch {
	case len(names) == 0:
		p.note(isNotUnderstood, line)
	case hasPrefix(line, "server=") && !isBlocking:
		p.note(isException, line)
	default:
		for _, name := range names {
			p.addBlocked(name, "")
		}
	}
}
