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
	PayloadFields = []string{"payload", "payload_printable", "payload_length", "stream"}
	PacketFields  = []string{"packet", "packet_info"}
	Hashes        = []string{"md5", "sha1", "sha256"}
)

// HashSetting has the engine compute all of Hashes for every file.
const HashSetting = "pinspot.file-hashes"

// HashFields returns the places of hashes of files.
func HashFields(hashes ...string) (paths []string) {
	for _, hash := range hashes {
		paths = append(paths, "fileinfo."+hash, "files."+hash)
	}
	return paths
}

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
	usual, butPacket, butSHA256 := c.omissions(), c.omissions(PacketFields...), c.omissions(HashFields("sha256")...)
	var line []byte
	return func(e *ids.Event, dst []byte) []byte {
		line = e.AppendEVE(line[:0])
		if !c.takes(e, line) {
			return dst
		}
		omissions := usual
		switch {
		case e.Type == "packet":
			omissions = butPacket
		case (e.Type == "fileinfo" || e.Type == "alert") && needsSHA256(line):
			omissions = butSHA256
		}
		dst = omissions.Append(append(dst, c.Prefix...), bytes.TrimSuffix(line, []byte("\n")))
		return append(dst, '\n')
	}
}

func (c Choice) omissions(but ...string) rawjson.Omissions {
	return rawjson.Omit(slices.DeleteFunc(slices.Clone(c.Omit), func(path string) bool { return slices.Contains(but, path) })...)
}

// needsSHA256 reports whether a record would have it without HashSetting: a file is stored under it, and a hook's
// alert has it alone.
func needsSHA256(record []byte) bool {
	return bytes.Contains(record, []byte(`"stored":true`)) || !bytes.Contains(record, []byte(`"md5":`))
}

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
