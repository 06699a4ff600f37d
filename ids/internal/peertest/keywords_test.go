//go:build peer

package peertest

import (
	"os/exec"
	"regexp"
	"slices"
	"testing"

	"github.com/pinspot/pinspot/ids/internal/rule"
)

// leftOut are the keywords of Lua, of libmagic and GeoIP, of inline mode, of the protocols that stock Suricata
// leaves off, and of its template for developers.
var leftOut = regexp.MustCompile(`^(lua.*|file\.magic|geoip|replace|nfq_set_mark|modbus|dnp3.*|enip.*|cip_service|pgsql.*|template2)$`)

func TestEveryKeywordOfSuricataIsKnown(t *testing.T) {
	list, err := exec.CommandContext(t.Context(), installed(t, "suricata"), "--list-keywords").Output()
	must(t, err)
	keywords := regexp.MustCompile(`(?m)^- (\S+)$`).FindAllStringSubmatch(string(list), -1)
	if len(keywords) == 0 {
		t.Fatalf("no keyword in %s", list)
	}
	for _, found := range keywords {
		if !slices.Contains(rule.Keywords(), found[1]) && !leftOut.MatchString(found[1]) {
			t.Errorf("%s is not known", found[1])
		}
	}
}
