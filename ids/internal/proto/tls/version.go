package tls

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// The versions, as a hello has them.
const (
	ssl2        = 0x0002
	ssl2Swapped = 0x0200
	ssl3        = 0x0300
	tls10       = 0x0301
	tls11       = 0x0302
	tls12       = 0x0303
	tls13       = 0x0304
)

var (
	tls13Drafts         = app.Range{Low: 0x7f10, High: 0x7f1c}
	tls13FacebookDrafts = app.Range{Low: 0xfb14, High: 0xfb1a}
)

func only(version uint64) app.Range { return app.Range{Low: version, High: version} }

// versionsInRules has the names that rules use, less the "tls" that may stand before them.
var versionsInRules = map[string][]app.Range{
	"sslv2": {only(ssl2), only(ssl2Swapped)},
	"sslv3": {only(ssl3)},
	"1.0":   {only(tls10)},
	"1.1":   {only(tls11)},
	"1.2":   {only(tls12)},
	"1.3":   {only(tls13), tls13Drafts, tls13FacebookDrafts},
}

// parseVersions parses a list of names, or of numbers such as 0x0303.
func parseVersions(r app.Rule, value string) error {
	names, negated, err := app.Alternatives(strings.ToLower(value))
	if err != nil {
		return err
	}
	var wanted []app.Range
	for _, name := range names {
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
	return []app.Range{only(version)}
}

var versionsInRecords = map[uint64]string{
	ssl2: "SSLv2", ssl3: "SSLv3", tls10: "TLSv1", tls11: "TLS 1.1", tls12: "TLS 1.2", tls13: "TLS 1.3",
}

func versionName(version uint64) string {
	if name, ok := versionsInRecords[version]; ok {
		return name
	}
	return "0x" + strconv.FormatUint(version, 16)
}
