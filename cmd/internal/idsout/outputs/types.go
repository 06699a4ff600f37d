package outputs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/cmd/internal/idsout"
)

// kindsOfLogger has Suricata's loggers whose records are not simply of the kind that has their name.
var kindsOfLogger = map[string][]string{
	"files": {"fileinfo"},
	"ftp":   {"ftp", "ftp_data"},
	"ikev2": {"ike"},
}

// typeOfKind has the kinds that the engine logs under another name.
var typeOfKind = map[string]string{"http2": "http", "doh2": "dns"}

// choose says what an EVE log takes.
func (r *reader) choose(choice *idsout.Choice, output *node) {
	choice.Prefix = output.text("prefix")
	choice.Kinds = map[string]bool{}
	wanted := map[string]bool{
		"community_id":  r.flag(output.name, output, "community-id", false),
		"pcap_filename": r.flag(output.name, output, "pcap-file", false),
		"metadata":      r.flag(output.name, output, "metadata", true),
	}
	if !wanted["community_id"] {
		output.take("community-id-seed")
	}
	loggers := r.items("eve-log.types", output.take("types"))
	if len(loggers) == 0 {
		r.warn("an eve-log has no types, so nothing is written to it")
	}
	for _, logger := range loggers {
		if logger.name == "enabled" {
			r.warn("an option in eve-log.types is ignored: it must be indented further than the name of its type")
		} else if r.flag(logger.name, logger, "enabled", true) {
			r.addLogger(choice.Kinds, wanted, logger)
		}
	}
	optional := slices.Concat([]string{"community_id", "pcap_filename", "metadata"}, idsout.PayloadFields, idsout.PacketFields)
	choice.Omit = slices.DeleteFunc(optional, func(field string) bool { return wanted[field] })
}

// addLogger adds to the kinds, and to the optional fields, that a log wants.
func (r *reader) addLogger(kinds, wanted map[string]bool, logger *node) {
	if logger.name == "stats" && !r.wantStats {
		return
	}
	if logger.name != "alert" && !r.addKinds(kinds, logger.name) {
		r.warn("the type %s of eve-log is not written: there are no such records", logger.name)
		return
	}
	switch logger.name {
	case "alert":
		r.readAlert(kinds, wanted, logger)
	case "anomaly":
		r.readAnomaly(kinds, logger)
	case "files":
		r.readFiles(logger)
	case "dns":
		r.readDNS(logger)
	case "dhcp":
		r.share("dhcp.extended", "pinspot.dhcp-log-extended", spell(r.flag("dhcp", logger, "extended", false)), "no")
	}
	r.warnOfUnread(logger.name, logger)
}

// addKinds reports whether the engine has any of a logger's kinds.
func (r *reader) addKinds(kinds map[string]bool, logger string) (isKnown bool) {
	names := kindsOfLogger[logger]
	if names == nil {
		names = []string{strings.ReplaceAll(logger, "-", "_")}
	}
	for _, kind := range names {
		if name := cmp.Or(typeOfKind[kind], kind); slices.Contains(r.options.Types, name) {
			kinds[kind] = true
			r.Types = append(r.Types, name)
			isKnown = true
		}
	}
	return isKnown
}

func (r *reader) readAlert(kinds, wanted map[string]bool, alert *node) {
	kinds["alert"] = true
	kinds["packet"] = r.flag("alert", alert, "tagged-packets", false)
	for _, field := range []string{"payload", "payload_printable", "payload_length"} {
		if r.flag("alert", alert, normal(field), false) || r.options.AlertPayload {
			wanted[field], wanted["stream"] = true, true
			r.Payload = true
		}
	}
	wantsPacket := r.flag("alert", alert, "packet", false) || r.options.AlertPayload
	for _, field := range idsout.PacketFields {
		wanted[field] = wantsPacket
	}
	r.Packet = r.Packet || wantsPacket
}

func (r *reader) readAnomaly(kinds map[string]bool, anomaly *node) {
	delete(kinds, "anomaly") // each layer is a kind
	kinds["anomaly.applayer"] = r.flag("anomaly", anomaly, "types.applayer", true)
	for _, layer := range []string{"decode", "stream"} {
		if r.flag("anomaly", anomaly, "types."+layer, false) {
			kinds["anomaly."+layer] = true
			r.Settings["pinspot.anomaly-"+layer] = "yes"
		}
	}
}

func (r *reader) readFiles(files *node) {
	for _, hash := range files.take("force-hash").list() {
		if !slices.Contains(idsout.Hashes, normal(hash)) {
			r.refuse("files.force-hash", hash, "md5, sha1 or sha256")
		}
		r.Hashes = append(r.Hashes, normal(hash))
	}
}

func (r *reader) readDNS(dns *node) {
	const stock = "3"
	version := cmp.Or(dns.text("version"), stock)
	switch version {
	case "1":
		r.warn("dns.version 1 is not written: the records are of version 2")
		version = "2"
	case "2", "3":
	default:
		r.refuse("dns.version", version, "2 or 3")
	}
	r.share("dns.version", "pinspot.dns-log-version", version, stock)
}

// share sets what all logs must have in common. The first log decides.
func (r *reader) share(option, setting, value, stock string) {
	first := cmp.Or(r.shared[option], value)
	r.shared[option] = first
	switch {
	case value != first:
		r.warn("%s: %s is ignored: all logs have the value of the first, %s", option, value, first)
	case value != stock:
		r.Settings[setting] = value
	}
}

func spell(isOn bool) string {
	if isOn {
		return "yes"
	}
	return "no"
}
