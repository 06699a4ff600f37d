package tls

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/proto/tls/handshake"
)

var keywords = []app.Keyword{
	{Name: "tls.version", Parse: parseVersions},
	{Name: "ssl_version", Parse: parseVersions},
	{Name: "ssl_state", Parse: parseStages},
	app.ContentIn("tls.subject", subjectBuffer),
	app.ContentIn("tls.issuerdn", issuerBuffer),
	{Name: "tls.fingerprint", Parse: parseFingerprint, Classic: true},
	dateKeyword(notBeforeNumber),
	dateKeyword(notAfterNumber),
	expiryKeyword("tls_cert_expired", expired),
	expiryKeyword("tls_cert_valid", stillValid),
	{Name: "tls.store", Parse: parseStore, Bare: true, Classic: true},
	{Name: "tls_store", Parse: parseStore, Bare: true, Classic: true},
}

func parseFingerprint(r app.Rule, value string) error {
	return r.Content(fingerprintBuffer, strings.ToLower(value))
}

// parseStore stores nothing, as in stock Suricata. It only keeps the rule to TLS.
func parseStore(r app.Rule, _ string) error {
	return r.Where(&versionNumber.Buffer, func([]byte) bool { return true })
}

func between(low, high handshake.Version) app.Range {
	return app.Range{Low: uint64(low), High: uint64(high)}
}

func only(version handshake.Version) app.Range { return between(version, version) }

// ssl2Swapped is how some clients wrote that version.
const ssl2Swapped = handshake.SSL2 << 8

// versionsInRules has the names that rules use, less the "tls" that may stand before them.
var versionsInRules = map[string][]app.Range{
	"sslv2": {only(handshake.SSL2), only(ssl2Swapped)},
	"sslv3": {only(handshake.SSL3)},
	"1.0":   {only(handshake.TLS10)},
	"1.1":   {only(handshake.TLS11)},
	"1.2":   {only(handshake.TLS12)},
	"1.3": {
		only(handshake.TLS13),
		between(handshake.FirstDraft, handshake.LastDraft),
		between(handshake.FirstFacebookDraft, handshake.LastFacebookDraft),
	},
}

// itemsOf splits a list, which rules part with commas, bars or blanks.
func itemsOf(value string) ([]string, error) {
	isSeparator := func(c rune) bool { return strings.ContainsRune(",| \t\"", c) }
	items := strings.FieldsFunc(strings.ReplaceAll(strings.ToLower(value), "! ", "!"), isSeparator)
	if len(items) == 0 {
		return nil, errors.New("the list is empty")
	}
	return items, nil
}

// parseVersions parses a list of names, or of numbers such as 0x0303. A ! before the first negates them all.
func parseVersions(r app.Rule, value string) error {
	items, err := itemsOf(value)
	if err != nil {
		return err
	}
	negated := strings.HasPrefix(items[0], "!")
	var wanted []app.Range
	for _, item := range items {
		name, hasNegation := strings.CutPrefix(item, "!")
		if hasNegation && !negated {
			return errors.New("a ! must stand before the first version, and negates the whole list")
		}
		ranges := versionsNamed(name)
		if ranges == nil {
			return fmt.Errorf("%q is not a TLS version", name)
		}
		wanted = append(wanted, ranges...)
	}
	return r.OneOf(versionNumber, wanted, negated)
}

func versionsNamed(name string) []app.Range {
	digits, isNumber := strings.CutPrefix(name, "0x")
	if !isNumber {
		return versionsInRules[strings.TrimPrefix(name, "tls")]
	}
	version, err := strconv.ParseUint(digits, 16, versionNumber.Bits)
	if err != nil {
		return nil
	}
	return []app.Range{only(handshake.Version(version))}
}

var stagesInRules = map[string]stage{
	"client_hello": clientHelloStage, "server_hello": serverHelloStage,
	"client_keyx": clientKeyStage, "server_keyx": serverKeyStage, "unknown": unknownStage,
}

// parseStages parses a list of which one item must hold. Each may be negated.
func parseStages(r app.Rule, value string) error {
	items, err := itemsOf(value)
	if err != nil {
		return err
	}
	var wanted stage
	for _, item := range items {
		name, negated := strings.CutPrefix(item, "!")
		named, ok := stagesInRules[name]
		if !ok {
			return fmt.Errorf("%q is not client_hello, server_hello, client_keyx, server_keyx or unknown", name)
		}
		if negated {
			named = ^named
		}
		wanted |= named
	}
	return r.Where(&stageNumber.Buffer, func(value []byte) bool { return stage(app.NumberIn(value))&wanted != 0 })
}
