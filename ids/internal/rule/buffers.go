package rule

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/transform"
)

const noSection = -1

// A placedStep is a step whose section a later modifier may still change.
type placedStep struct {
	Step
	section  int
	absolute bool // it has depth, offset or startswith
	decoded  bool // it follows base64_data
}

// responseBody stands for file.data in an HTTP response.
const responseBody = app.NumBuffers

// modifiers apply to the content before them, except in Snort 3, where they are sticky.
var modifiers = map[string]app.Buffer{
	"http_uri": app.HTTPURI, "http_raw_uri": app.HTTPRawURI, "http_method": app.HTTPMethod,
	"http_header": app.HTTPHeader, "http_raw_header": app.HTTPRawHeader, "http_cookie": app.HTTPCookie,
	"http_raw_cookie": app.HTTPCookie, "http_user_agent": app.HTTPUserAgent, "http_host": app.HTTPHost,
	"http_raw_host": app.HTTPRawHost, "http_client_body": app.HTTPRequestBody, "http_server_body": responseBody,
	"http_stat_code": app.HTTPStatusCode, "http_stat_msg": app.HTTPStatusMessage,
}

// otherSpellings are the sticky buffers beyond each buffer's own name.
var otherSpellings = map[string]app.Buffer{
	"http.response_body": responseBody, "file_data": app.FileData, "raw_data": app.Payload,
	"http_request_line": app.HTTPRequestLine, "http_raw_request": app.HTTPRequestLine,
	"http_response_line": app.HTTPResponseLine, "http_raw_status": app.HTTPResponseLine,
	"http_protocol": app.HTTPProtocol, "http_version": app.HTTPProtocol, "http_start": app.HTTPStart,
	"http_header_names": app.HTTPHeaderNames, "http_accept": app.HTTPAccept, "http_accept_enc": app.HTTPAcceptEncoding,
	"http_accept_lang": app.HTTPAcceptLanguage, "http_referer": app.HTTPReferer, "http_connection": app.HTTPConnection,
	"http_content_type": app.HTTPContentType, "http_content_len": app.HTTPContentLength,
	"dns_query": app.DNSQuery, "tls_sni": app.TLSServerName, "tls_cert_subject": app.TLSSubject,
	"tls_cert_issuer": app.TLSIssuer, "tls_cert_serial": app.TLSSerial, "tls_cert_fingerprint": app.TLSFingerprint,
	"ja3_hash": app.JA3Hash, "ja3_string": app.JA3String, "ja3s_hash": app.JA3SHash, "ja3s_string": app.JA3SString,
	"ssh_proto": app.SSHProtocol, "ssh_software": app.SSHSoftware,
}

// newSection adds a section. Those that inspect the same bytes are joined in the end.
func (p *parser) newSection(buffer app.Buffer) (int, error) {
	if buffer == responseBody {
		buffer = app.FileData
		if err := p.restrict(app.HTTP.Only(), app.Replies, "a response body"); err != nil {
			return 0, err
		}
	}
	p.Sections = append(p.Sections, Section{Buffer: buffer, Option: p.option})
	info := &app.Buffers[buffer]
	return len(p.Sections) - 1, p.restrict(info.Protocols, info.Ways, info.Name)
}

// sectionFor returns the section of a keyword that names its buffer, and adds it if need be.
func (p *parser) sectionFor(buffer app.Buffer) (int, error) {
	if p.sticky != noSection && p.Sections[p.sticky].Buffer == buffer {
		return p.sticky, nil
	}
	for i := range p.Sections {
		if p.Sections[i].Buffer == buffer && p.Sections[i].Transforms == nil {
			return i, nil
		}
	}
	return p.newSection(buffer)
}

func (p *parser) stick(buffer app.Buffer) (err error) {
	p.content.decoding, p.content.sinceSticky = false, len(p.steps)
	if p.sticky = noSection; buffer != app.Payload {
		p.sticky, err = p.newSection(buffer)
	}
	return err
}

func (p *parser) modify(buffer app.Buffer, value string) error {
	if p.snort3 {
		return p.stickToPart(buffer, value)
	}
	step, err := p.lastContent()
	if err == nil {
		step.section, err = p.sectionFor(buffer)
	}
	return err
}

// stickToPart opens one of Snort 3's HTTP buffers, which may name a part.
func (p *parser) stickToPart(buffer app.Buffer, value string) error {
	var parts []transform.Transform
	for name, argument := range settings(arguments(value)) {
		switch isURI := buffer == app.HTTPURI || buffer == app.HTTPRawURI; {
		case name == "field" && argument != "" && (buffer == app.HTTPHeader || buffer == app.HTTPRawHeader):
			buffer, parts = app.HTTPRawHeader, append(parts, transform.HeaderField(unquoted(argument)))
		case name == "path" && isURI:
			parts = append(parts, transform.URIPath)
		case name == "query" && isURI:
			parts = append(parts, transform.URIQuery)
		default:
			return unknownArgument(name)
		}
	}
	if err := p.stick(buffer); err != nil {
		return err
	}
	p.Sections[p.sticky].Transforms = parts
	return nil
}

func (p *parser) transform(t transform.Transform) error {
	if p.sticky == noSection || p.content.decoding {
		return errors.New("a transform must follow a sticky buffer")
	}
	if len(p.steps) > p.content.sinceSticky { // the steps so far keep the text that they had
		if err := p.stick(p.Sections[p.sticky].Buffer); err != nil {
			return err
		}
	}
	p.Sections[p.sticky].Transforms = append(p.Sections[p.sticky].Transforms, t)
	return nil
}

func (p *parser) absent(value string) error {
	if p.sticky == noSection || !p.Sections[p.sticky].Buffer.InTransaction() {
		return errors.New("absent must follow a sticky buffer")
	}
	if value != "" && !strings.EqualFold(value, "or_else") {
		return unknownArgument(value)
	}
	p.Sections[p.sticky].IfAbsent, p.content.onlyAbsent = true, p.sticky+1
	if value != "" {
		p.content.onlyAbsent = 0
	}
	return nil
}

// add places a step in the buffer that is open. Without one, a relative step other than a search
// follows the step before it, wherever a modifier has put that.
func (p *parser) add(step Step) (err error) {
	section := p.sticky
	switch follows := step.Relative && step.Kind != Content && step.Kind != Regex && !p.snort3; {
	case section != noSection:
	case follows && p.lastMover() != nil:
		section = p.lastMover().section
	default:
		section, err = p.sectionFor(app.Payload)
	}
	if section+1 == p.content.onlyAbsent {
		return errors.New("an absent buffer has nothing to inspect: write absent:or_else")
	}
	p.addTo(section, step)
	return err
}

// lastMover returns the last step that reads at a place, or nil if there is none since pkt_data.
func (p *parser) lastMover() *placedStep {
	for i := len(p.steps) - 1; i >= p.content.sinceSticky; i-- {
		if p.steps[i].Kind != Size {
			return &p.steps[i]
		}
	}
	return nil
}

func (p *parser) addTo(section int, step Step) {
	step.Option = p.option
	p.steps = append(p.steps, placedStep{Step: step, section: section, decoded: p.content.decoding && section == p.sticky})
}

// addToBuffer places a step whose keyword names its buffer.
func (p *parser) addToBuffer(buffer app.Buffer, step Step) error {
	section, err := p.sectionFor(buffer)
	p.addTo(section, step)
	return err
}

// buildSections gives each section its steps.
func (p *parser) buildSections() error {
	homes := make([]int, len(p.Sections))
	for i := range p.Sections {
		s := &p.Sections[i]
		homes[i] = p.homeOf(i)
		used := slices.ContainsFunc(p.steps, func(step placedStep) bool { return step.section == i })
		if !used && !s.IfAbsent && s.Buffer != app.Payload && !p.snort3 {
			p.option = s.Option
			return fmt.Errorf("nothing inspects %s", s.Buffer)
		}
	}
	steps := make([]Step, 0, len(p.steps))
	for i := range p.Sections {
		first := len(steps)
		for _, decoded := range [...]bool{false, true} { // what reads the encoded bytes goes first
			for _, step := range p.steps {
				if homes[step.section] == i && (step.decoded || step.Kind == Base64) == decoded {
					steps = append(steps, step.Step)
				}
			}
		}
		p.Sections[i].Steps = steps[first:len(steps):len(steps)]
		p.Sections[i].markRetries()
	}
	p.Sections = slices.DeleteFunc(p.Sections, func(s Section) bool { return len(s.Steps) == 0 && !s.IfAbsent })
	return nil
}

// homeOf returns the first section that shares its cursor with the given one. Where a buffer has several
// values, each mention of it may match another.
func (p *parser) homeOf(section int) int {
	isPlain := func(s *Section) bool { return s.Transforms == nil && !s.IfAbsent }
	s := &p.Sections[section]
	for i := range p.Sections[:section] {
		if earlier := &p.Sections[i]; earlier.Buffer == s.Buffer && isPlain(s) && isPlain(earlier) && !app.Buffers[s.Buffer].Listed {
			return i
		}
	}
	return section
}
