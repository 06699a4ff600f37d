package smtp

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/mimeparts"
)

// Past these, Suricata raises its events.
const (
	longLine      = 4096 // of the conversation, with its end
	maxRecipients = 1000
	recipientRoom = 64 << 10
	recipientCost = 32 // of that room, beside the address

	maxMailLine    = 998 // as in RFC 5322
	maxEncodedLine = 76  // as in RFC 2045
	maxFieldName   = 75
	maxFieldValue  = 2000
	maxFields      = 100 // in one header
	maxBoundary    = 254
	maxFileName    = 255
	maxAttachments = 100
	maxLinks       = 1000
)

var (
	invalidReply      = &app.Event{Name: "invalid_reply"}
	unmatchedReply    = &app.Event{Name: "unable_to_match_reply_with_request"}
	commandTooLong    = &app.Event{Name: "max_command_line_len_exceeded"}
	replyTooLong      = &app.Event{Name: "max_reply_line_len_exceeded"}
	lineIsLong        = &app.Event{Name: "truncated_line"}
	invalidPipelining = &app.Event{Name: "invalid_pipelined_sequence"}
	invalidChunk      = &app.Event{Name: "invalid_bdat"}
	noGreeting        = &app.Event{Name: "no_server_welcome_message"}
	tlsRefused        = &app.Event{Name: "tls_rejected"}
	switchedTwice     = &app.Event{Name: "failed_protocol_change"}
	dataRefused       = &app.Event{Name: "data_command_rejected"}
	saidTwice         = &app.Event{Name: "duplicate_fields"}
	dataTwice         = &app.Event{Name: "unparsable_content"}
	oddEndOfData      = &app.Event{Name: "abnormal_end_of_data"}
	tooManyRecipients = &app.Event{Name: "too_many_recipients"}
	recipientsTooLong = &app.Event{Name: "max_rcpt_size_exceeded"}

	// chunkOverrun cannot happen, here or in Suricata, since a chunk ends where it said. Suricata's own rules name it.
	chunkOverrun = &app.Event{Name: "bdat_chunk_len_exceeded"}

	conversationEvents = []*app.Event{
		invalidReply, unmatchedReply, commandTooLong, replyTooLong, lineIsLong, invalidPipelining, invalidChunk, noGreeting,
		tlsRefused, switchedTwice, dataRefused, saidTwice, dataTwice, oddEndOfData, tooManyRecipients, recipientsTooLong, chunkOverrun,
	}
)

var (
	longMailLine       = &app.Event{Name: "mime_long_line"}
	longEncodedLine    = &app.Event{Name: "mime_long_enc_line"}
	longFieldName      = &app.Event{Name: "mime_long_header_name"}
	longFieldValue     = &app.Event{Name: "mime_long_header_value"}
	longContentField   = &app.Event{Name: "mime_truncated_header_value"}
	longBoundary       = &app.Event{Name: "mime_long_boundary"}
	longFileName       = &app.Event{Name: "mime_long_filename"}
	tooManyFields      = &app.Event{Name: "mime_max_headers"}
	tooManyLinks       = &app.Event{Name: "mime_max_urls"}
	tooDeep            = &app.Event{Name: "mime_max_boundaries"}
	tooManyAttachments = &app.Event{Name: "mime_max_attachments"}

	mailEvents = []*app.Event{
		longMailLine, longEncodedLine, longFieldName, longFieldValue, longContentField, longBoundary, longFileName,
		tooManyFields, tooManyLinks, tooDeep, tooManyAttachments,
	}

	mimeEvents = mimeparts.NewMailEvents()
)
