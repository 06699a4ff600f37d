package tls_test

import (
	"slices"
	"strings"

	"github.com/pinspot/pinspot/internal/testkit/dialogue"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

func heartbeat(kind byte, payload string) string {
	return record(24, string([]byte{kind})+traffic.Sized(2, payload)+strings.Repeat("p", 16))
}

func helloWith(extensions ...string) []string {
	return []string{handshake(clientHello("", extensions...)), reply}
}

func replyWith(der string) []string {
	return []string{hello, handshake(serverHello(""), chain(der), serverDone)}
}

// damaged returns a reply whose certificate has the first of some bytes replaced.
func damaged(old, replacement string) []string {
	return replyWith(strings.Replace(certificate("a.example", 2025), old, replacement, 1))
}

var (
	opening   = []string{hello, reply}
	encrypted = []string{hello, reply, dialogue.TLSFinished, dialogue.TLSFinished}
	manyNames = handshake(serverHello("")) + handshake(chain(certificate("a", 2025, slices.Repeat([]string{"b"}, 4096)...)))
)

func after(start []string, turns ...string) []string { return slices.Concat(start, turns) }

// oddities are conversations, with the event that each must raise.
var oddities = []struct {
	event string
	turns []string
}{
	{"invalid_record_type", after(opening, record(30, "odd"))},
	{"invalid_record_version", []string{hello, "\x16\x07\x07" + reply[3:]}},
	{"invalid_record_length", after(opening, record(22, ""))},
	{"invalid_record_length", after(opening, "\x16\x03\x03\xf0\x00more")},
	{"invalid_alert_message", after(opening, record(21, "\x02"))},
	{"invalid_heartbeat_message", after(opening, heartbeat(3, "ping"))},
	{"invalid_heartbeat_message", after(opening, record(24, "\x01\x00\x04ping"))},
	{"invalid_heartbeat_message", after(opening, heartbeat(1, "ping")+heartbeat(1, "ping"))},
	{"overflow_heartbeat_message", after(opening, record(24, "\x01\x00\x05ping"))},
	{"dataleak_heartbeat_mismatch", after(encrypted, record(24, "short"), record(24, "a longer one"))},
	{"dataleak_heartbeat_mismatch", after(encrypted, data, data, record(24, "short"), record(24, "a longer one"))},
	{"invalid_sslv2_header", []string{dialogue.SSL2().Turns[0], "\x80\x00more than this"}},
	{"invalid_ssl_record", []string{hello, dialogue.SSL2Record("\x01\x00\x02") + "more than this"}},
	{"error_message_encountered", []string{dialogue.SSL2().Turns[0], dialogue.SSL2Record("\x00\x00\x01")}},
	{"invalid_handshake_message", after(opening, handshake(message(99, "odd")))},
	{"handshake_invalid_length", []string{handshake(message(1, "\x03\x03short")), reply}},
	{"handshake_invalid_length", helloWith(name("a"), "\x00\x05\x00\x09")},
	{"handshake_invalid_length", helloWith(dialogue.TLSExtension(16, "\x00\x09"))},
	{"invalid_sni_type", helloWith(dialogue.TLSExtension(0, "\x00\x04\x01\x00\x01a"))},
	{"invalid_sni_length", helloWith(name(""))},
	{"invalid_sni_length", helloWith(name(strings.Repeat("a", 256)))},
	{"multiple_sni_extensions", helloWith(name("a"), name("b"))},
	{"invalid_certificate", replyWith(certificate("a", 2025)[:100])},
	{"invalid_certificate", []string{hello, handshake(serverHello(""), message(11, traffic.Sized(3, "\x00\x00\x09cut")))}},
	{"certificate_invalid_length", replyWith("\x30")},
	{"certificate_invalid_der", damaged("\x30", "\x31")},
	{"certificate_invalid_version", damaged("\xa0\x03\x02", "\xa0\x03\x04")},
	{"certificate_invalid_serial", damaged("\x02\x02\x0a\x1b", "\x04\x02\x0a\x1b")},
	{"certificate_invalid_algorithmidentifier", damaged("\x30\x05\x06", "\x30\x05\x66")},
	{"certificate_invalid_date", damaged("250101", "251301")},
	{"certificate_invalid_extensions", damaged("\xa3\x30\x30", "\xa4\x30\x30")},
	{"too_many_subject_alternative_names", []string{hello, manyNames}},
}
