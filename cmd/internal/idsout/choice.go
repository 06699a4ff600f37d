package idsout

import (
	"bytes"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/cmd/internal/idsout/rawjson"
	"github.com/pinspot/pinspot/ids"
)

// A Choice is what one log takes, where the engine makes more for the sake of others. The zero value takes all.
type Choice struct {
	// Kinds are types of event, but for those that Suricata logs apart: "http2" and "doh2" are not among "http" and
	// "dns", and anomalies are "anomaly.decode", "anomaly.stream" and "anomaly.applayer". Nil means every kind.
	Kinds map[string]bool

	Omit   []string // dotted paths of fields
	Prefix string   // of each line
}

// Fields that only some logs want.
var (
	PayloadFields = []string{"payload", "payload_printable", "payload_length"}
	PacketFields  = []string{"packet", "packet_info"}
	Hashes        = []string{"md5", "sha1", "sha256"}
)

// HashFields returns the places of a hash of files.
func HashFields(hash string) []string { return []string{"fileinfo." + hash, "files." + hash} }

var kindsWithin = map[string][]string{
	"http":    {"http2"},
	"dns":     {"doh2"},
	"anomaly": {"anomaly.decode", "anomaly.stream", "anomaly.applayer"},
}

// KindsLogged returns the kinds that an engine makes for these values of ids.Options.Log.
func KindsLogged(types []string) map[string]bool {
	if slices.Contains(types, "all") {
		return nil
	}
	kinds := map[string]bool{"alert": true, "packet": true}
	for _, name := range types {
		kinds[strings.ReplaceAll(name, "-", "_")] = true
		for _, kind := range kindsWithin[name] {
			kinds[kind] = true
		}
	}
	return kinds
}

// Listing returns a format that lists only the chosen events.
func (c Choice) Listing(listing Listing) Format {
	var line []byte
	return func(e *ids.Event, dst []byte) []byte {
		if kindsWithin[e.Type] != nil {
			line = e.AppendEVE(line[:0])
		}
		if !c.takes(e, line) {
			return dst
		}
		return listing.Append(e, dst)
	}
}

// EVE returns a format that has only the chosen events and fields.
func (c Choice) EVE() Format {
	if c.Kinds == nil && c.Omit == nil && c.Prefix == "" {
		return (*ids.Event).AppendEVE
	}
	omissions := rawjson.Omit(c.Omit...)
	ofTagged := rawjson.Omit(slices.DeleteFunc(slices.Clone(c.Omit), isPacketField)...)
	var line []byte
	return func(e *ids.Event, dst []byte) []byte {
		line = e.AppendEVE(line[:0])
		if !c.takes(e, line) {
			return dst
		}
		dst = append(dst, c.Prefix...)
		record := bytes.TrimSuffix(line, []byte("\n"))
		if e.Type == "packet" { // it is nothing without its packet
			return append(ofTagged.Append(dst, record), '\n')
		}
		return append(omissions.Append(dst, record), '\n')
	}
}

func isPacketField(path string) bool { return slices.Contains(PacketFields, path) }

func (c Choice) takes(e *ids.Event, record rawjson.Value) bool {
	switch {
	case c.Kinds == nil:
		return true
	case e.Type == "anomaly":
		return c.Kinds["anomaly."+record.Get("anomaly", "type").String()]
	case e.Type == "http" && c.Kinds["http"] != c.Kinds["http2"]:
		return record.Get("http", "version").Is("2") == c.Kinds["http2"]
	case e.Type == "dns" && c.Kinds["dns"] != c.Kinds["doh2"]:
		return (record.Get("http") != nil) == c.Kinds["doh2"]
	}
	return c.Kinds[e.Type]
}
