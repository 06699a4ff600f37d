package feed

import (
	"bytes"
	"slices"
	"strings"
)

// maxNameSize is that of DNS.
const maxNameSize = 255

// recordTypes are those that a response policy zone has.
var recordTypes = wordsOf(`soa ns cname a aaaa txt mx dname`)

// A record is a line of a zone file: OWNER [TTL] [IN] TYPE DATA.
type record struct{ owner, kind, data string }

// parseRecord takes a line's fields. Without an owner, the line continues the one before.
func parseRecord(fields []string, hasOwner bool) (r record, ok bool) {
	if hasOwner && len(fields) > 0 {
		r.owner, fields = fields[0], fields[1:]
	}
	for i, field := range fields[:max(0, len(fields)-1)] {
		field = strings.ToLower(field)
		if recordTypes[field] {
			r.kind, r.data = field, strings.ToLower(fields[i+1])
			return r, true
		}
		if field != "in" && field[0]-'0' > 9 {
			break
		}
	}
	return r, false
}

func isZone(_ []byte, lines sample) bool {
	isProof := func(line []byte) bool {
		r, ok := parseRecord(strings.Fields(string(line)), true)
		return hasPrefix(line, "$TTL ", "$TTL\t", "$ORIGIN ", "$ORIGIN\t") || ok && r.kind == "soa" && bytes.ContainsAny(line, ".(")
	}
	isPolicy := func(line []byte) bool {
		r, ok := parseRecord(strings.Fields(string(line)), true)
		return ok && (r.kind == "cname" && strings.HasSuffix(r.data, ".") || r.kind == "a" && isLocalName([]byte(r.data)))
	}
	return slices.ContainsFunc(lines, isProof) || lines.mostly(isPolicy)
}

// A zone is the state of a zone file's reader. Its names are in lower case, without the last dot.
type zone struct {
	*parser
	origin string
	apex   string // the zone's own name, which is no part of a blocked one
	owner  string
}

func (p *parser) readZone(text []byte) error {
	z := zone{parser: p}
	isContinued := false
	for line := range bytes.Lines(text) {
		p.line++
		content, comment, _ := strings.Cut(string(line), ";")
		fields := strings.Fields(content)
		if len(fields) > 0 && !isContinued && !isComment([]byte(fields[0])) {
			z.addLine(fields, content[0] != ' ' && content[0] != '\t', strings.TrimSpace(comment))
		}
		if strings.ContainsAny(content, "()") && !strings.Contains(content, `"`) && !hasPrefix(line, "#") {
			isContinued = strings.LastIndexByte(content, '(') > strings.LastIndexByte(content, ')')
		}
	}
	if isContinued {
		p.noteText(isNotUnderstood, "what follows an unclosed (")
	}
	return nil
}

func (z *zone) addLine(fields []string, hasOwner bool, label string) {
	switch keyword := strings.ToUpper(fields[0]); {
	case keyword == "$TTL":
		return
	case keyword == "$ORIGIN" && len(fields) > 1 && len(z.fullName(fields[1])) <= maxNameSize:
		z.origin = z.fullName(fields[1])
		if z.apex == "" {
			z.apex = z.origin
		}
		return
	}
	r, ok := parseRecord(fields, hasOwner)
	if !ok {
		r, ok = parseRecord(fields, !hasOwner) // an editor has indented the line, or trimmed it
	}
	ok = ok && len(r.owner) <= maxNameSize
	if ok && r.owner != "" {
		z.owner = z.fullName(r.owner)
	}
	name := strings.TrimSuffix(z.owner, "."+z.apex)
	switch {
	case !ok:
		z.noteText(isNotUnderstood, strings.Join(fields, " "))
	case r.kind == "soa":
		z.apex = z.owner
		if z.origin == "" && z.owner != "" && strings.HasSuffix(r.owner, ".") {
			z.origin = z.owner
		}
	case r.kind == "ns" || z.owner == z.apex || isLocalName([]byte(name)):
	case r.data == "rpz-passthru." || r.data == name+".":
		z.noteText(isException, name)
	default:
		z.addBlocked([]byte(trigger(name)), label)
	}
}

func (z *zone) fullName(name string) string {
	name = strings.ToLower(name)
	switch {
	case name == "@":
		return z.origin
	case strings.HasSuffix(name, ".") || z.origin == "":
		return strings.TrimSuffix(name, ".")
	}
	return name + "." + z.origin
}

// trigger returns the name or the network that an owner stands for.
func trigger(owner string) string {
	name, suffix, _ := strings.Cut(owner, ".rpz-")
	switch suffix {
	case "nsdname":
		return name
	case "ip", "nsip", "client-ip":
		return reversedNetwork(name)
	}
	return owner
}

// reversedNetwork reads 24.0.2.0.192 as 192.0.2.0/24, and 48.zz.db8.2001 as 2001:db8::/48.
func reversedNetwork(name string) string {
	const ipv4Parts = 4
	bits, reversed, _ := strings.Cut(name, ".")
	parts := strings.Split(reversed, ".")
	slices.Reverse(parts)
	if len(parts) == ipv4Parts && !slices.Contains(parts, "zz") {
		return strings.Join(parts, ".") + "/" + bits
	}
	before, after, isShortened := strings.Cut(strings.Join(parts, ":"), "zz")
	if isShortened {
		return strings.TrimSuffix(before, ":") + "::" + strings.TrimPrefix(after, ":") + "/" + bits
	}
	return before + "/" + bits
}
