package outputs

import (
	"regexp"
	"strings"
)

// otherOutputs says what to use in place of each.
var otherOutputs = map[string]string{
	"stats":      "the counters are in an eve-log's type stats, and in --metrics",
	"file-store": "--extract stores files, as do rules with filestore",
	"pcap-log":   "--alert-pcap keeps the flows that alert",
	"syslog":     "eve-log and fast take filetype: syslog",
	"http-log":   "the type http of an eve-log has the requests",
	"tls-log":    "the type tls of an eve-log has the handshakes",
}

const (
	on  = `true|yes|on|1`
	off = `false|no|off|0`
)

// ignoredOptions are those that are not read. Each has the values under which Suricata writes what is written here.
var ignoredOptions = []struct{ key, harmless, why string }{
	{`(eve-log|fast)\.(append|filemode|rotate-interval|identity|facility|level|redis\..*)`, `.*`, ""}, // of another filetype
	{`(eve-log|fast)\.(buffer-size|json\..*)`, `.*`, ""},                                              // the values stay the same
	{`eve-log\.threaded`, off, "each log is one file"},
	{`eve-log\.community-id-seed`, `0`, "the seed is 0"},
	{`.*\.xff`, off, "the addresses are those of the packets"},
	{`.*\.xff\..*`, `.*`, ""}, // it is off unless enabled
	{`eve-log\.(ethernet|suricata-version|sensor-id|sensor-name)`, off, "records have no such field"},
	{`alert\.metadata(\.app-layer|\.flow|\.rule\.metadata)?`, on, "an alert always has its transaction, its flow and its rule's metadata"},
	{`alert\.(metadata\.rule\.(raw|reference)|verdict|http-body.*|websocket-payload.*)`, off, "alerts have no such field"},
	{`alert\.(http|tls|ssh|smtp|dnp3|app-layer|flow)`, `.*`, ""}, // Suricata has retired these
	{`alert\.payload-buffer-size`, `4 ?k(i?b)?|4096`, "an alert has up to 4 KiB of a stream"},
	{`anomaly\.packethdr`, off, "anomalies have no packet"},
	{`(http|tls)\.extended`, on, "the records always have the extended fields"},
	{`.*\.(custom|md5)|smtp\.extended`, off, "the fields of a record cannot be chosen"},
	{`http\.dump-all-headers`, `none`, "the fields of a record cannot be chosen"},
	{`tls\.session-resumption`, on, "resumed sessions are always logged"},
	{`(dns|doh2|mdns)\.(requests|responses|query|answer)`, on, "both requests and responses are logged"},
	{`(dns|doh2|mdns)\.formats`, `detailed,grouped|grouped,detailed`, "answers are both detailed and grouped"},
	{`(dns|doh2|mdns|smb)\.types`, ``, "all messages are logged"},
	{`files\.force-magic`, off, "files are not typed by libmagic"},
	{`files\.force-filestore`, off, "--extract stores every file"},
	{`mqtt\.passwords`, off, "passwords are not logged"},
	{`mqtt\.string-log-limit`, `1 ?k(i?b)?|1024`, "the limit is 1 KiB"},
	{`stats\.(totals|null-values)`, on, "a record has all the totals"},
	{`stats\.(threads|deltas)`, off, "a record has only the totals"},
}

// warnOfUnread is to be called once all that is honoured has been taken.
func (r *reader) warnOfUnread(where string, options *node) {
	options.unread(where+".", func(key, value string) {
		if why := whyIgnored(key, strings.ToLower(value)); why != "" {
			r.warn("the option %s of the outputs is ignored: %s", key, why)
		}
	})
}

func whyIgnored(key, value string) string {
	matches := func(pattern, text string) bool { return regexp.MustCompile(`^(?s:` + pattern + `)$`).MatchString(text) }
	for _, option := range ignoredOptions {
		if !matches(option.key, key) {
			continue
		}
		if matches(option.harmless, value) {
			return ""
		}
		return option.why
	}
	return "it is not one that is read"
}
