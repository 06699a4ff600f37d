package tls

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/proto/tls/handshake"
)

// The events of records.
var (
	invalidRecordType    = &app.Event{Name: "invalid_record_type"}
	invalidRecordVersion = &app.Event{Name: "invalid_record_version"}
	invalidRecordLength  = &app.Event{Name: "invalid_record_length"}
	invalidAlert         = &app.Event{Name: "invalid_alert_message"}
	invalidHeartbeat     = &app.Event{Name: "invalid_heartbeat_message"}
	overflowingHeartbeat = &app.Event{Name: "overflow_heartbeat_message"}
	leakingHeartbeat     = &app.Event{Name: "dataleak_heartbeat_mismatch"}
	invalidSSL2Header    = &app.Event{Name: "invalid_sslv2_header"}
	invalidSSL2Record    = &app.Event{Name: "invalid_ssl_record"}
	ssl2Error            = &app.Event{Name: "error_message_encountered"}
)

// The events of handshake messages.
var (
	invalidMessage       = &app.Event{Name: "invalid_handshake_message"}
	invalidMessageLength = &app.Event{Name: "handshake_invalid_length"}
	invalidNameType      = &app.Event{Name: "invalid_sni_type"}
	invalidNameLength    = &app.Event{Name: "invalid_sni_length"}
	severalNames         = &app.Event{Name: "multiple_sni_extensions"}

	invalidCertificate = &app.Event{Name: "invalid_certificate"}
	invalidLength      = &app.Event{Name: "certificate_invalid_length"}
	invalidDER         = &app.Event{Name: "certificate_invalid_der"}
	invalidVersion     = &app.Event{Name: "certificate_invalid_version"}
	invalidSerial      = &app.Event{Name: "certificate_invalid_serial"}
	invalidAlgorithm   = &app.Event{Name: "certificate_invalid_algorithmidentifier"}
	invalidDate        = &app.Event{Name: "certificate_invalid_date"}
	invalidExtensions  = &app.Event{Name: "certificate_invalid_extensions"}
	tooManyAltNames    = &app.Event{Name: "too_many_subject_alternative_names"}
)

var events = []*app.Event{
	invalidRecordType, invalidRecordVersion, invalidRecordLength, invalidAlert, invalidHeartbeat, overflowingHeartbeat,
	leakingHeartbeat, invalidSSL2Header, invalidSSL2Record, ssl2Error,
	invalidMessage, invalidMessageLength, invalidNameType, invalidNameLength, severalNames,
	invalidCertificate, invalidLength, invalidDER, invalidVersion, invalidSerial, invalidAlgorithm, invalidDate,
	invalidExtensions, tooManyAltNames,

	// Suricata's own rules ask for these, though no traffic makes it raise them.
	{Name: "invalid_tls_header"},
	{Name: "heartbeat_message"},
	{Name: "too_many_records_in_packet"},
	{Name: "certificate_invalid_x509name"},
	{Name: "certificate_invalid_subject"},
	{Name: "certificate_invalid_issuer"},
	{Name: "certificate_invalid_validity"},
}

var eventsOfFlaws = []struct {
	flaws handshake.Flaw
	event *app.Event
}{
	{handshake.Truncated | handshake.BadExtension, invalidMessageLength},
	{handshake.BadNameType, invalidNameType},
	{handshake.BadNameSize, invalidNameLength},
	{handshake.SeveralNames, severalNames},
}

var eventsOfFaults = [...]*app.Event{
	handshake.BadSize:       invalidLength,
	handshake.BadEncoding:   invalidDER,
	handshake.BadVersion:    invalidVersion,
	handshake.BadSerial:     invalidSerial,
	handshake.BadAlgorithm:  invalidAlgorithm,
	handshake.BadDate:       invalidDate,
	handshake.BadExtensions: invalidExtensions,
	handshake.Overrun:       invalidCertificate,
	handshake.BadContent:    invalidCertificate,
}
