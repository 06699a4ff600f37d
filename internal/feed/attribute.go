package feed

import (
	"cmp"
	"net"
	"strings"

	"github.com/pinspot/pinspot/internal/ioc"
)

// An attribute is a value with a type, as MISP has them and other platforms copy them.
type attribute struct {
	kind, value    string
	toIDs, deleted string // empty if the feed does not say
}

var (
	// contextTypes describe an incident or its victim, and are never searched for.
	contextTypes = namesOf(`port link comment datetime date size-in-bytes size counter integer float boolean as asn
		vulnerability cve weakness cpe mime-type http-method attachment threat-actor campaign-name campaign-id
		malware-type anonymised target-user target-email target-machine target-org target-location target-external
		email-dst-display-name email-body email-header whois-registrar whois-creation-date country nationality
		gender first-name middle-name last-name full-name cortex`)
	// proseTypes are searched for only if they hold an indicator by its shape.
	proseTypes = namesOf(`text other`)
	ruleTypes  = namesOf(`yara snort suricata sigma zeek bro stix2-pattern kusto-query filename-pattern osquery`)
	// hashedTypes are composites whose type does not say so.
	hashedTypes = map[string]string{"malware-sample": "filename|md5"}

	falseWords = wordsOf(`0 false no n f 0.0 falsch faux`)
	trueWords  = wordsOf(`1 true yes y t 1.0 wahr vrai`)
)

func isFalse(flag string) bool {
	return flag != "" && falseWords[strings.ToLower(strings.TrimSpace(flag))]
}
func isTrue(flag string) bool {
	return flag != "" && trueWords[strings.ToLower(strings.TrimSpace(flag))]
}

// skipFlagged reports whether the feed itself says not to use a value.
func (p *parser) skipFlagged(a attribute) bool {
	switch {
	case isTrue(a.deleted):
		p.noteText(isWithdrawn, a.value)
	case isFalse(a.toIDs):
		p.noteText(isNotForDetection, a.value)
	default:
		return false
	}
	return true
}

func (p *parser) addAttribute(a attribute, label string) {
	if p.skipFlagged(a) {
		return
	}
	kind := strings.ToLower(strings.TrimSpace(a.kind))
	firstKind, secondKind, isComposite := strings.Cut(cmp.Or(hashedTypes[kind], kind), "|")
	bar := strings.LastIndexByte(a.value, '|')
	if firstKind == "regkey" {
		bar = strings.IndexByte(a.value, '|') // the data may be a command with a pipe
	}
	if !isComposite || bar < 0 {
		p.addTyped(firstKind, a.value, label)
		return
	}
	first, second := strings.TrimSpace(a.value[:bar]), strings.TrimSpace(a.value[bar+1:])
	if secondKind == "port" {
		p.addText(withPort(first, second), label)
		return
	}
	if !strings.EqualFold(first, second) {
		p.addHalf(first, label)
	}
	p.addHalf(second, label)
}

// withPort keeps the port of an IPv4 address. With one, a name would be a URL and miss DNS logs.
func withPort(host, port string) string {
	if ioc.KindOf(host) != ioc.IPv4 || !isNumber(port) {
		return host
	}
	return net.JoinHostPort(host, port)
}

func (p *parser) addTyped(kind, value, label string) {
	name := normalName(kind)
	switch {
	case ruleTypes[name]:
		p.noteText(isOtherLanguage, value)
	case contextTypes[name] || proseTypes[name] && !isSure([]byte(value)):
		p.noteText(isContext, value)
	default:
		p.addText(value, label)
	}
}

// addText takes a value that a program wrote, unless it would match all over.
func (p *parser) addText(value, label string) {
	const minSize = 4
	indicator := ioc.Parse([]byte(value))
	if indicator.Kind == ioc.Other && (len(indicator.Value) < minSize || isNumber(value) || isPlaceholder(value)) {
		p.noteText(isTooCommon, value)
		return
	}
	p.emit(indicator, label)
}

// addHalf takes one part of a composite, unless only the other part sets it apart.
func (p *parser) addHalf(value, label string) {
	if isCommonplace(value) {
		p.noteText(isTooCommon, value)
		return
	}
	p.addText(value, label)
}

// commonNames are those of the files and registry keys that malware borrows, and that every machine has.
var commonNames = wordsOf(`svchost.exe explorer.exe rundll32.exe regsvr32.exe lsass.exe csrss.exe smss.exe
	services.exe winlogon.exe wininit.exe spoolsv.exe taskhost.exe taskhostw.exe conhost.exe dllhost.exe ctfmon.exe
	cmd.exe powershell.exe wscript.exe cscript.exe mshta.exe msiexec.exe notepad.exe iexplore.exe chrome.exe
	firefox.exe java.exe setup.exe install.exe update.exe index.html index.php readme.txt desktop.ini
	run runonce winlogon services parameters currentversion true false default`)

func isCommonplace(value string) bool {
	name := strings.ToLower(strings.TrimRight(strings.TrimSpace(value), `\`))
	isKey := strings.HasPrefix(name, "hk") || strings.Contains(name, `microsoft\windows`)
	if isKey || strings.Contains(name, `\system32\`) {
		name = name[strings.LastIndexByte(name, '\\')+1:]
	}
	return commonNames[name] || strings.HasPrefix(name, "0x0000")
}
