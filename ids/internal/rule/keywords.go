package rule

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/transform"
)

// A keyword parses one kind of option.
type keyword struct {
	value need
	parse func(p *parser, value string) error
}

type need uint8

const (
	required need = iota
	optional
	forbidden
)

func valued(parse func(*parser, string) error) keyword { return keyword{required, parse} }

func bare(parse func(*parser) error) keyword {
	return keyword{forbidden, func(p *parser, _ string) error { return parse(p) }}
}

// run parses a value, if the keyword can do with that.
func (k keyword) run(p *parser, value string) error {
	switch {
	case k.value == required && value == "":
		return fmt.Errorf("%s needs a value", p.keyword)
	case k.value == forbidden && value != "":
		return fmt.Errorf("%s takes no value", p.keyword)
	}
	return k.parse(p, value)
}

func placement(name string) keyword {
	return valued(func(p *parser, value string) error { return p.place(name, value) })
}

// remark is a keyword that has no bearing on what matches.
var remark = keyword{optional, func(*parser, string) error { return nil }}

var keywords = withProtocols(keywordTable{
	// What the rule is.
	"msg":       valued((*parser).message),
	"sid":       valued((*parser).sid),
	"gid":       valued(func(p *parser, value string) (err error) { p.GID, err = unsigned32(unquoted(value)); return err }),
	"rev":       valued(func(p *parser, value string) (err error) { p.Rev, err = unsigned32(unquoted(value)); return err }),
	"classtype": valued(func(p *parser, value string) error { p.Class = value; return nil }),
	"metadata":  valued(func(p *parser, value string) error { p.Metadata = append(p.Metadata, value); return nil }),
	"priority":  valued((*parser).priority),
	"target":    valued((*parser).target),
	"reference": remark,
	"requires":  valued(remark.parse), // it is checked before all else
	"rem":       remark,
	"prefilter": remark,
	"rawbytes":  remark,

	// Payload.
	"content":       valued((*parser).addContent),
	"nocase":        bare((*parser).noCase),
	"offset":        placement("offset"),
	"depth":         placement("depth"),
	"distance":      placement("distance"),
	"within":        placement("within"),
	"startswith":    bare((*parser).startsWith),
	"endswith":      bare((*parser).endsWith),
	"fast_pattern":  {optional, (*parser).fastPattern},
	"pcre":          valued((*parser).addRegex),
	"bsize":         valued((*parser).bufferSize),
	"bufferlen":     valued((*parser).bufferSize),
	"isdataat":      valued((*parser).isDataAt),
	"absent":        {optional, (*parser).absent},
	"byte_test":     valued((*parser).byteTest),
	"byte_jump":     valued((*parser).byteJump),
	"byte_extract":  valued((*parser).byteExtract),
	"byte_math":     valued((*parser).byteMath),
	"base64_decode": {optional, (*parser).base64Decode},
	"base64_data":   bare((*parser).base64Data),
	"entropy":       valued((*parser).entropy),
	"asn1":          valued((*parser).asn1),
	"ber_data":      element(false),
	"ber_skip":      element(true),

	// The transforms that take a value.
	"xor":          valued((*parser).xor),
	"pcrexform":    valued((*parser).regexTransform),
	"from_base64":  {optional, (*parser).fromBase64},
	"gunzip":       inflating(transform.Gunzip),
	"zlib_deflate": inflating(transform.Unzlib),

	// Lists.
	"dataset": valued((*parser).dataset),
	"datarep": valued((*parser).datarep),
	"iprep":   valued((*parser).ipReputation),

	// Application protocols. Each brings keywords of its own.
	"service":         valued((*parser).service),
	"frame":           valued((*parser).frame),
	"app-layer-state": valued((*parser).appLayerState),

	// State.
	"flowbits":         valued((*parser).flowbits),
	"flowint":          valued((*parser).flowint),
	"flowvar":          textTest(InFlow),
	"pktvar":           textTest(InPacket),
	"bypass":           bare(func(p *parser) error { p.Bypasses = true; return nil }),
	"config":           valued((*parser).config),
	"xbits":            valued((*parser).xbits),
	"hostbits":         valued((*parser).xbits),
	"threshold":        threshold(0),
	"detection_filter": threshold(Beyond),
	"tag":              valued((*parser).tag),
	"noalert":          bare(func(p *parser) error { p.Silent = true; return nil }),
	"alert":            bare(func(p *parser) error { p.Silent, p.asksForAlert = false, true; return nil }),
})

// leftOut says why some of Suricata's keywords are not accepted.
var leftOut = map[string]string{
	"lua": "no script is run", "luaxform": "no script is run", "geoip": "there is no database of countries",
	"file.magic": "it needs libmagic; filemagic knows the common types",
	"replace":    "it is for inline mode, and no packet is changed", "nfq_set_mark": "it is for inline mode, and no packet is marked",
}

// Keywords returns every keyword that is accepted, sorted.
func Keywords() []string { return slices.Sorted(maps.Keys(keywords)) }

var messageEscapes = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\;`, `;`, `\:`, `:`)

func (p *parser) message(value string) error {
	quoted, rest, err := cutQuoted(value)
	if err == nil && (rest != "" || strings.Contains(quoted, `" content:"`)) {
		return errors.New("a semicolon is missing after the message")
	}
	p.Message = quoted
	if strings.Contains(quoted, `\`) {
		p.Message = messageEscapes.Replace(quoted)
	}
	return err
}

func (p *parser) sid(value string) (err error) {
	if p.hasSID {
		return errors.New("the rule already has a sid")
	}
	p.hasSID = true
	p.SID, err = unsigned32(unquoted(value))
	return err
}

func (p *parser) priority(value string) error {
	n, err := unsigned(unquoted(value), 16)
	p.Priority = int(n)
	return err
}

func (p *parser) target(value string) error {
	p.Target = map[string]Side{"src_ip": BySource, "dest_ip": ByDestination, "dst_ip": ByDestination}[strings.ToLower(value)]
	if p.Target == NoSide {
		return errors.New("the target must be src_ip or dest_ip")
	}
	return nil
}
