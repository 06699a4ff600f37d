package ruleset

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/rule"
	"github.com/pinspot/pinspot/ids/internal/setting"
)

// normalKey spells a key as the table does. Suricata also takes underscores.
func normalKey(key string) string { return strings.ReplaceAll(strings.ToLower(key), "_", "-") }

func findSetting(key string) *setting.Setting {
	at := slices.IndexFunc(proto.Table.Settings, func(s *setting.Setting) bool { return s.Key == normalKey(key) })
	if at < 0 {
		return nil
	}
	return proto.Table.Settings[at]
}

// fullKey lets a user leave out the start of a key.
func fullKey(key string) (string, error) {
	var keys []string
	for _, s := range proto.Table.Settings {
		if strings.HasSuffix("."+s.Key, "."+normalKey(key)) {
			keys = append(keys, s.Key)
		}
	}
	switch len(keys) {
	case 0:
		return key, nil
	case 1:
		return keys[0], nil
	}
	return "", fmt.Errorf("the setting %s could be any of %s", key, strings.Join(keys, ", "))
}

// override takes in settings from the user, over those of the file. Each is meant, so none is ignored in silence.
func (c *config) override(given map[string]string) error {
	for _, key := range slices.Sorted(maps.Keys(given)) {
		value := given[key]
		key, err := fullKey(key)
		if err != nil {
			return err
		}
		if s := findSetting(key); s != nil {
			if _, err := s.Parse(value); err != nil {
				return err
			}
		}
		if !c.set(key, []string{value}) {
			c.notes = append(c.notes, fmt.Sprintf("the setting %s is ignored: it is not one that is read%s", key, suggestKey(key)))
		}
	}
	return nil
}

func suggestKey(key string) string {
	var known []string
	for _, s := range proto.Table.Settings {
		known = append(known, s.Key, s.Key[strings.LastIndexByte(s.Key, '.')+1:])
	}
	return rule.Suggestion(key, slices.Values(known))
}

// setOther takes a setting that is not about the rules, and reports whether it has an effect or a note.
func (c *config) setOther(key, value string) bool {
	if s := findSetting(key); s != nil {
		if _, err := s.Parse(value); err != nil {
			c.notes = append(c.notes, "a setting is ignored: "+err.Error())
		} else {
			c.settings[s.Key] = value
		}
		return true
	}
	why := whyIgnored(normalKey(key), strings.ToLower(value))
	if why != "" {
		c.notes = append(c.notes, fmt.Sprintf("the setting %s is ignored: %s", key, why))
	}
	return why != ""
}

// parseSettings reads those that were kept, here or by the release that saved them.
func parseSettings(texts map[string]string) (setting.Values, error) {
	values := setting.Values{}
	for key, text := range texts {
		s := findSetting(key)
		if s == nil {
			return nil, fmt.Errorf("the setting %s is not known to this release", key)
		}
		value, err := s.Parse(text)
		if err != nil {
			return nil, err
		}
		values[s] = value
	}
	return values, nil
}

const (
	on  = `true|yes|on|1`
	off = `false|no|off|0`
)

// ignoredSettings would change what Suricata finds. Each has the values under which the two agree.
var ignoredSettings = []struct{ key, harmless, why string }{
	{`stream\.checksum-validation`, off, "checksums are never checked"},
	{`host-os-policy\.(windows|bsd)`, `.*`, ""},
	{`host-os-policy\..*|defrag\.host-config\..*`, ``, "overlaps are settled as on Windows and BSD, with one timeout for all hosts"},
	{`stream\.inline`, off + `|auto`, "there is no inline mode"},
	{`stream\.bypass`, off, "no flow is bypassed"},
	{`stream\.memcap`, `64 ?mi?b`, "stream.reassembly.memcap bounds the state of connections too"},
	{`stream\.reassembly\.to(server|client)-chunk-size`, `2560`, "streams are inspected 2560 bytes at a time"},
	{`stream\.reassembly\.urgent\.policy`, `oob|inline`, "urgent data is read both in and out of band"},
	{`.*bpf-filter`, ``, "all packets are inspected"},
	{`vlan\.use-for-tracking`, on, "each VLAN has its own flows"},
	{`decoder\.\w+\.enabled`, on, "tunnels are always decoded"},
	{`decoder\.\w+\.ports`, `\$\w+|4789|8472|6081|3544`, "tunnels are known by their usual ports"},
	{`vars\.port-groups\.(vxlan|geneve|teredo)-ports`, `4789|8472|6081|3544`, "tunnels are known by their usual ports, so only rules use it"},
	{`action-order`, `pass,drop,reject,alert`, "pass rules always run first"},
	{`pcre\.match-limit(-recursion)?`, `3500|1500`, "pinspot.work-factor bounds regular expressions"},
	{`app-layer\..*\.server-config\..*`, ``, "the default-config holds for all servers"},
	{`app-layer\..*\.personality`, `ids`, "messages are read in each way that a program might"},
	{`app-layer\..*\.double-decode-\w+`, off, "escapes are decoded once; a rule can add url_decode"},
	{`app-layer\..*\.swf-decompression\.enabled`, off, "Flash files are not unpacked"},
	{`app-layer\..*\.decode-(mime|base64|quoted-printable)`, on, "attachments are always decoded"},
	{`app-layer\..*\.raw-extraction`, off, "attachments are always decoded"},
	{`app-layer\..*\.encryption-handling`, `default|track-only|bypass`, "encrypted payload is not inspected"},
	{`app-layer\..*\.meta-field-limit`, `18 ?ki?b`, "headers are read in pieces of 128 KiB"},
}

var ignoredKeys = sync.OnceValue(func() (keys []*regexp.Regexp) {
	for _, s := range ignoredSettings {
		keys = append(keys, whole(s.key))
	}
	return keys
})

func whole(pattern string) *regexp.Regexp { return regexp.MustCompile(`^(?:` + pattern + `)$`) }

var protocolSwitch = regexp.MustCompile(`^app-layer\.protocols\.([\w-]+)(?:\.tcp|\.udp)?\.enabled$`)

// whyIgnored returns "" for a setting that makes no difference to what is found.
func whyIgnored(key, value string) string {
	if found := protocolSwitch.FindStringSubmatch(key); found != nil && proto.Table.Named(found[1]) != nil && !whole(on).MatchString(value) {
		return "each protocol that has a parser is parsed"
	}
	at := slices.IndexFunc(ignoredKeys(), func(pattern *regexp.Regexp) bool { return pattern.MatchString(key) })
	if at < 0 || value == "" || whole(ignoredSettings[at].harmless).MatchString(value) {
		return ""
	}
	return ignoredSettings[at].why
}
