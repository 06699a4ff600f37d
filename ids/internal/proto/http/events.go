package http

import (
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/mimeparts"
)

// An eventPair has the event of a request and that of a response. The names are Suricata's, where it has one.
type eventPair [2]*app.Event

func pair(ofRequest, ofResponse string) eventPair {
	return eventPair{app.ToServer: {Name: ofRequest}, app.ToClient: {Name: ofResponse}}
}

// The events that either message has under a name of its own.
var (
	oddStartLine      = pair("request_line_invalid", "response_invalid_status")
	missingColon      = pair("request_field_missing_colon", "response_field_missing_colon")
	invalidHeader     = pair("request_header_invalid", "response_header_invalid")
	emptyName         = pair("request_invalid_empty_name", "response_invalid_empty_name")
	blankAfterName    = pair("request_invalid_lws_after_name", "response_invalid_lws_after_name")
	repeatedHeader    = pair("request_header_repetition", "response_header_repetition")
	oddFolding        = pair("invalid_request_field_folding", "invalid_response_field_folding")
	fieldTooLong      = pair("request_field_too_long", "response_field_too_long")
	tooManyHeaders    = pair("request_too_many_headers", "response_too_many_headers")
	invalidLength     = pair("invalid_content_length_field_in_request", "invalid_content_length_field_in_response")
	differingLengths  = pair("duplicate_content_length_field_in_request", "duplicate_content_length_field_in_response")
	unknownTransfer   = pair("invalid_transfer_encoding_value_in_request", "invalid_transfer_encoding_value_in_response")
	oddTransfer       = pair("request_abnormal_transfer_encoding", "response_abnormal_transfer_encoding")
	chunkedInOld      = pair("request_chunked_old_proto", "response_chunked_old_proto")
	invalidChunkSize  = pair("invalid_request_chunk_len", "invalid_response_chunk_len")
	chunkExtension    = pair("request_chunk_extension", "response_chunk_extension")
	unexpectedBody    = pair("request_body_unexpected", "response_body_unexpected")
	tooManyLZMALayers = pair("request_too_many_lzma_layers", "response_too_many_lzma_layers")
)

// The events of a request.
var (
	leadingBlank            = &app.Event{Name: "request_line_leading_whitespace"}
	oddBlankAfterMethod     = &app.Event{Name: "method_delim_non_compliant"}
	oddBlankAfterURI        = &app.Event{Name: "uri_delim_non_compliant"}
	unfinishedLine          = &app.Event{Name: "request_line_incomplete"}
	headersWithoutVersion   = &app.Event{Name: "request_line_missing_protocol"}
	unknownMethodAlone      = &app.Event{Name: "request_line_unknown_method"}
	unknownMethodNoVersion  = &app.Event{Name: "request_line_unknown_method_no_protocol"}
	unknownMethodAndVersion = &app.Event{Name: "request_line_unknown_method_invalid_protocol"}
	doubleEncodedURI        = &app.Event{Name: "double_encoded_uri"}
	missingHost             = &app.Event{Name: "missing_host_header"}
	ambiguousHost           = &app.Event{Name: "host_header_ambiguous"}
	invalidHostInURI        = &app.Event{Name: "request_uri_host_invalid"}
	invalidHostHeader       = &app.Event{Name: "request_header_host_invalid"}
	unknownAuthorization    = &app.Event{Name: "request_auth_unrecognized"}
	fileWithoutData         = &app.Event{Name: "multipart_no_filedata"}

	formEvents = &mimeparts.Events{
		Header:          &app.Event{Name: "multipart_invalid_header"},
		Structure:       &app.Event{Name: "multipart_generic_error"},
		Base64:          &app.Event{Name: "multipart_invalid_base64"},
		QuotedPrintable: &app.Event{Name: "multipart_invalid_qp"},
	}
)

// The events of a response.
var (
	invalidVersion   = &app.Event{Name: "response_line_invalid_protocol"}
	invalidStatus    = &app.Event{Name: "response_line_invalid_response_status"}
	unasked          = &app.Event{Name: "unable_to_match_response_to_request"}
	secondContinue   = &app.Event{Name: "100_continue_already_seen"}
	switchWithLength = &app.Event{Name: "switching_proto_with_content_length"}
	nameIsNoToken    = &app.Event{Name: "response_header_name_not_token"}
	oddLineEnd       = &app.Event{Name: "deformed_eol"}
	unsizedRanges    = &app.Event{Name: "response_multipart_byteranges"}
	invalidRange     = &app.Event{Name: "range_invalid"}
)

// The events that either message has under the same name.
var (
	paddedVersion      = &app.Event{Name: "protocol_contains_extra_data"}
	textBeforeLength   = &app.Event{Name: "content_length_extra_data_start"}
	textAfterLength    = &app.Event{Name: "content_length_extra_data_end"}
	gapOutsideBody     = &app.Event{Name: "invalid_gap"}
	fileNameTooLong    = &app.Event{Name: "file_name_too_long"}
	oddContentEncoding = &app.Event{Name: "abnormal_ce_header"}
	tooManyBombs       = &app.Event{Name: "compression_bomb_limit_reached"}
	tooManyWarnings    = &app.Event{Name: "too_many_warnings"}

	codingEvents = &CodingEvents{
		Failed:  &app.Event{Name: "gzip_decompression_failed"},
		Odd:     &app.Event{Name: "abnormal_compressed_body"},
		TooDeep: &app.Event{Name: "too_many_encoding_layers"},
		Bomb:    &app.Event{Name: "compression_bomb"},
	}
)

// dormantEvents are those that rules may name and no traffic raises. Suricata 8 keeps the names from older releases,
// or has them for faults of its own.
var dormantEvents = []*app.Event{
	{Name: "unknown_error"}, {Name: "invalid_server_port_in_request"}, {Name: "invalid_authority_port"},
	{Name: "request_server_port_tcp_port_mismatch"}, {Name: "response_invalid_protocol"}, {Name: "lzma_memlimit_reached"},
	{Name: "lzma_decompression_disabled"}, {Name: "compression_bomb_double_lzma"}, {Name: "invalid_content_encoding"},
	{Name: "failed_protocol_change"}, {Name: "parser_state_error"}, {Name: "connection_already_open"},
	{Name: "missing_inbound_transaction_data"}, {Name: "missing_outbound_transaction_data"}, {Name: "zero_length_data_chunks"},
	{Name: "response_body_internal_error"}, {Name: "request_body_data_callback_error"},
}

var events = slices.Concat(
	oddStartLine[:], missingColon[:], invalidHeader[:], emptyName[:], blankAfterName[:], repeatedHeader[:], oddFolding[:],
	fieldTooLong[:], tooManyHeaders[:], invalidLength[:], differingLengths[:], unknownTransfer[:], oddTransfer[:],
	chunkedInOld[:], invalidChunkSize[:], chunkExtension[:], unexpectedBody[:], tooManyLZMALayers[:],
	[]*app.Event{
		leadingBlank, oddBlankAfterMethod, oddBlankAfterURI, unfinishedLine, headersWithoutVersion, unknownMethodAlone,
		unknownMethodNoVersion, unknownMethodAndVersion, doubleEncodedURI, missingHost, ambiguousHost, invalidHostInURI,
		invalidHostHeader, unknownAuthorization, fileWithoutData,

		invalidVersion, invalidStatus, unasked, secondContinue, switchWithLength, nameIsNoToken, oddLineEnd, unsizedRanges,
		invalidRange,

		paddedVersion, textBeforeLength, textAfterLength, gapOutsideBody, fileNameTooLong, oddContentEncoding, tooManyBombs,
		tooManyWarnings,
	},
	codingEvents.List(), formEvents.List(), dormantEvents,
)

// How many of each one side of a flow may have before that is an event too.
const (
	mostWarnings = 512
	mostBombs    = 3
)

// note raises an event in the message in hand, of which all programs still take the same reading.
func (m *side) note(event *app.Event) {
	m.tx.Raise(event, m.dir)
	m.warnings++
	if m.warnings == mostWarnings {
		m.tx.Raise(tooManyWarnings, m.dir)
	}
	m.tx.EchoEvents(m.dir)
}

func (m *side) noteIf(isOdd bool, event *app.Event) {
	if isOdd {
		m.note(event)
	}
}

// raise notes something odd in the message in hand, which leaves in doubt how its body is framed and encoded.
func (m *side) raise(event eventPair) {
	m.note(event[m.dir])
	m.inDoubt = true
}

// countBomb is for when the body in hand has been unpacked.
func (m *side) countBomb() {
	for code := range m.tx.Fields.All(&app.Raised.Buffer, m.dir) {
		if app.NumberIn(code) == codingEvents.Bomb.Code() {
			m.bombs++
			m.noteIf(m.bombs == mostBombs, tooManyBombs)
		}
	}
}
