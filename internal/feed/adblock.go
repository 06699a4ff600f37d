package feed

import (
	"bytes"
	"slices"
	"strings"
)

// narrowingOptions make a rule block only on some sites or for some clients, or change a request
// and not block it.
var narrowingOptions = wordsOf(`domain from to denyallow client ctag app method header ipaddress removeparam
	queryprune removeheader csp permissions replace cookie urltransform uritransform urlskip redirect-rule
	referrerpolicy jsonprune hls inline-script inline-font`)

var cosmeticMarks = []string{"##", "#@#", "#?#", "#$#", "#%#", "#@?#", "#@$#", "#@%#", "$$"}

func isCosmetic(line []byte) bool {
	return slices.ContainsFunc(cosmeticMarks, func(mark string) bool { return bytes.Contains(line, []byte(mark)) })
}

func isAdblockHeader(line []byte) bool {
	return hasPrefix(bytes.ToLower(line[:min(len(line), len("[adblock"))]), "[adblock", "[adguard", "[ublock")
}

func isAdblock(_ []byte, lines sample) bool {
	isRule := func(line []byte) bool { return hasPrefix(line, "||", "|http") }
	isProof := func(line []byte) bool {
		site, _, found := bytes.Cut(line, []byte("##"))
		hidesElement := found && isHost(site) && !bytes.HasSuffix(site, []byte{' '})
		isRemark := hasPrefix(line, "! ", "!\t") || string(line) == "!"
		return isAdblockHeader(line) || hasPrefix(line, "@@|") || isRemark || hidesElement
	}
	isFitting := func(line []byte) bool {
		return isRule(line) || isProof(line) || line[0] == '!' || isCosmetic(line) || isSure(line)
	}
	if len(lines) > 0 && isAdblockHeader(lines[0]) {
		return true
	}
	hasOnlyRules := len(lines) > 0 && !slices.ContainsFunc(lines, func(line []byte) bool { return !isRule(line) })
	return hasOnlyRules || slices.ContainsFunc(lines, isProof) && (lines.mostly(isFitting) || lines.mostly(mentionsIndicator))
}

// An adblockRule is a rule about requests.
type adblockRule struct {
	target      []byte // without its anchors
	isException bool
	isNarrow    bool
}

func parseAdblockRule(line []byte) (rule adblockRule) {
	line, rule.isException = bytes.CutPrefix(line, []byte("@@"))
	dollar := bytes.LastIndexByte(line, '$')
	if dollar >= 0 {
		for option := range strings.SplitSeq(string(line[dollar+1:]), ",") {
			name, _, _ := strings.Cut(strings.ToLower(option), "=")
			rule.isException = rule.isException || name == "badfilter"
			rule.isNarrow = rule.isNarrow || narrowingOptions[name] || rule.isException && name != "important" && name != "badfilter"
		}
		line = line[:dollar]
	}
	line = bytes.TrimPrefix(bytes.TrimLeft(line, "|"), []byte("://"))
	rule.target = bytes.TrimRight(bytes.TrimPrefix(line, []byte("*.")), "|^*")
	return rule
}

func (p *parser) readAdblock(text []byte) error {
	allowed := adblockExceptions(text)
	l := list{parser: p}
	for line := range p.lines(text) {
		switch {
		case line[0] == '!' || isAdblockHeader(line):
		case isCosmetic(line) && !hasPrefix(line, "# ", "## ", "###"):
			p.note(isNotLiteral, line)
		case line[0] == '#' || l.addHosts(withoutComment(line)):
		default:
			rule := parseAdblockRule(withoutComment(line))
			rule.isException = rule.isException || allowed[string(rule.target)]
			p.addAdblockRule(rule, line)
		}
	}
	return nil
}

// adblockExceptions returns what a list allows outright, which overrides a rule that blocks the same.
func adblockExceptions(text []byte) map[string]bool {
	allowed := map[string]bool{}
	for line := range bytes.Lines(text) {
		if !hasPrefix(line, "@@") && !bytes.Contains(line, []byte("badfilter")) {
			continue
		}
		rule := parseAdblockRule(bytes.TrimSpace(line))
		if rule.isException && !rule.isNarrow {
			allowed[string(rule.target)] = true
		}
	}
	return allowed
}

// addAdblockLine takes a rule that stands in a plain list.
func (p *parser) addAdblockLine(line []byte) bool {
	if !hasPrefix(line, "||", "@@||", "|http") {
		return false
	}
	p.addAdblockRule(parseAdblockRule(line), line)
	return true
}

func (p *parser) addAdblockRule(rule adblockRule, line []byte) {
	// Without an anchor, the likes of "-banner.gif" and ".ads.js" are pieces of any address.
	isFragment := line[0] != '|' && (line[0] == '-' || line[0] == '_' || isFileName(rule.target))
	switch {
	case rule.isException && !p.options.IsAllowList:
		p.note(isException, line)
	case rule.isNarrow:
		p.note(isConditional, line)
	case isFragment || bytes.ContainsAny(rule.target, "*^") || bytes.HasSuffix(rule.target, []byte{'.'}):
		p.note(isNotLiteral, line)
	default:
		p.addBlocked(rule.target, "")
	}
}
