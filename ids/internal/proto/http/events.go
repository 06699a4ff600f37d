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

var (
	oddStartLine     = pair("request_line_invalid", "response_invalid_status")
	missingColon     = pair("request_field_missing_colon", "response_field_missing_colon")
	invalidHeader    = pair("request_header_invalid", "response_header_invalid")
	oddFolding       = pair("invalid_request_field_folding", "invalid_response_field_folding")
	fieldTooLong     = pair("request_field_too_long", "response_field_too_long")
	tooManyHeaders   = pair("request_too_many_headers", "response_too_many_headers")
	invalidLength    = pair("invalid_content_length_field_in_request", "invalid_content_length_field_in_response")
	differingLengths = pair("duplicate_content_length_field_in_request", "duplicate_content_length_field_in_response")
	unknownTransfer  = pair("invalid_transfer_encoding_value_in_request", "invalid_transfer_encoding_value_in_response")
	oddTransfer      = pair("request_abnormal_transfer_encoding", "response_abnormal_transfer_encoding")
	chunkedInOld     = pair("request_chunked_old_proto", "response_chunked_old_proto")
	invalidChunkSize = pair("invalid_request_chunk_len", "invalid_response_chunk_len")
	unexpectedBody   = pair("request_body_unexpected", "response_body_unexpected")

	oddContentEncoding = &app.Event{Name: "abnormal_ce_header"}
	tooManyLayers      = &app.Event{Name: "too_many_encoding_layers"}
	decodingFailed     = &app.Event{Name: "gzip_decompression_failed"}
	oddCompression     = &app.Event{Name: "abnormal_compressed_body"}

	formEvents = &mimeparts.Events{
		Header:          &app.Event{Name: "multipart_invalid_header"},
		Structure:       &app.Event{Name: "multipart_generic_error"},
		Base64:          &app.Event{Name: "multipart_invalid_base64"},
		QuotedPrintable: &app.Event{Name: "multipart_invalid_qp"},
	}
)

var events = slices.Concat(
	oddStartLine[:], missingColon[:], invalidHeader[:], oddFolding[:], fieldTooLong[:], tooManyHeaders[:], invalidLength[:],
	differingLengths[:], unknownTransfer[:], oddTransfer[:], chunkedInOld[:], invalidChunkSize[:], unexpectedBody[:],
	[]*app.Event{oddContentEncoding, tooManyLayers, decodingFailed, oddCompression}, formEvents.List(),
)

// raise notes something odd in the message in hand, which leaves in doubt how its body is framed and encoded.
func (m *side) raise(event eventPair) {
	m.tx.Raise(event[m.dir], m.dir)
	m.inDoubt = true
}
