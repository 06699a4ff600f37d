package http

import "github.com/pinspot/pinspot/ids/internal/app"

// The buffers of a request.
var (
	methodBuffer = &app.Buffer{
		Name: "http.method", Ways: app.Requests, Common: true,
		Modifiers: []string{"http_method"}, RegexFlags: "M",
	}
	uriBuffer = &app.Buffer{
		Name: "http.uri", Ways: app.Requests, Parts: uriParts,
		Modifiers: []string{"http_uri"}, RegexFlags: "U",
	}
	rawURIBuffer = &app.Buffer{
		Name: "http.uri.raw", Ways: app.Requests, Holds: app.Resource, Parts: uriParts,
		Modifiers: []string{"http_raw_uri"}, RegexFlags: "I",
	}
	requestLineBuffer = &app.Buffer{
		Name: "http.request_line", Ways: app.Requests,
		Aliases: []string{"http_request_line", "http_raw_request"},
	}
	requestHeaderBuffer = &app.Buffer{Name: "http.request_header", Ways: app.Requests, Repeats: true, Listed: true}
	hostBuffer          = &app.Buffer{
		Name: "http.host", Ways: app.Requests, Lower: true, Holds: app.HostName,
		Modifiers: []string{"http_host"}, RegexFlags: "W",
	}
	rawHostBuffer = &app.Buffer{
		Name: "http.host.raw", Ways: app.Requests,
		Modifiers: []string{"http_raw_host"}, RegexFlags: "Z",
	}
	userAgentBuffer = &app.Buffer{
		Name: "http.user_agent", Ways: app.Requests,
		Modifiers: []string{"http_user_agent"}, RegexFlags: "V",
	}
	acceptBuffer = &app.Buffer{
		Name: "http.accept", Ways: app.Requests, Common: true,
		Aliases: []string{"http_accept"},
	}
	acceptEncodingBuffer = &app.Buffer{
		Name: "http.accept_enc", Ways: app.Requests, Common: true,
		Aliases: []string{"http_accept_enc"},
	}
	acceptLanguageBuffer = &app.Buffer{
		Name: "http.accept_lang", Ways: app.Requests, Common: true,
		Aliases: []string{"http_accept_lang"},
	}
	refererBuffer = &app.Buffer{
		Name: "http.referer", Ways: app.Requests,
		Aliases: []string{"http_referer"},
	}
	requestBodyBuffer = &app.Buffer{
		Name: "http.request_body", Ways: app.Requests, Repeats: true, Long: true,
		Modifiers: []string{"http_client_body"}, RegexFlags: "P",
	}
)

// The buffers of a response.
var (
	responseLineBuffer = &app.Buffer{
		Name: "http.response_line", Ways: app.Replies, Repeats: true, Common: true,
		Aliases: []string{"http_response_line", "http_raw_status"},
	}
	statusCodeBuffer = &app.Buffer{
		Name: "http.stat_code", Ways: app.Replies, Repeats: true, Common: true,
		Modifiers: []string{"http_stat_code"}, RegexFlags: "S",
	}
	statusMessageBuffer = &app.Buffer{
		Name: "http.stat_msg", Ways: app.Replies, Repeats: true, Common: true,
		Modifiers: []string{"http_stat_msg"}, RegexFlags: "Y",
	}
	responseHeaderBuffer = &app.Buffer{Name: "http.response_header", Ways: app.Replies, Repeats: true, Listed: true}
	serverBuffer         = &app.Buffer{Name: "http.server", Ways: app.Replies}
	locationBuffer       = &app.Buffer{Name: "http.location", Ways: app.Replies}
	responseBodyBuffer   = &app.Buffer{
		Name: "http.response_body", Ways: app.Replies, StandsFor: app.FileData,
		Modifiers: []string{"http_server_body"}, RegexFlags: "Q",
	}
)

// The buffers of either message.
var (
	versionBuffer = &app.Buffer{
		Name: "http.protocol", Ways: app.BothWays, Common: true,
		Aliases: []string{"http_protocol", "http_version"},
	}
	startBuffer = &app.Buffer{
		Name: "http.start", Ways: app.BothWays,
		Aliases: []string{"http_start"},
	}
	headerBuffer = &app.Buffer{
		Name: "http.header", Ways: app.BothWays, Repeats: true, Parts: fieldPart(rawHeaderBuffer),
		Modifiers: []string{"http_header"}, RegexFlags: "H",
	}
	rawHeaderBuffer = &app.Buffer{
		Name: "http.header.raw", Ways: app.BothWays, Repeats: true, Parts: fieldPart(nil),
		Modifiers: []string{"http_raw_header"}, RegexFlags: "D",
	}
	headerNamesBuffer = &app.Buffer{
		Name: "http.header_names", Ways: app.BothWays, Common: true,
		Aliases: []string{"http_header_names"},
	}
	cookieBuffer = &app.Buffer{
		Name: "http.cookie", Ways: app.BothWays,
		Modifiers: []string{"http_cookie", "http_raw_cookie"}, RegexFlags: "CK",
	}
	connectionBuffer = &app.Buffer{
		Name: "http.connection", Ways: app.BothWays, Common: true,
		Aliases: []string{"http_connection"},
	}
	contentTypeBuffer = &app.Buffer{
		Name: "http.content_type", Ways: app.BothWays, Common: true,
		Aliases: []string{"http_content_type"},
	}
	contentLengthBuffer = &app.Buffer{
		Name: "http.content_len", Ways: app.BothWays, Common: true,
		Aliases: []string{"http_content_len"},
	}
)

// These serve the record.
var (
	authorityBuffer    = &app.Buffer{Name: "http.authority", Ways: app.Requests, Hidden: true} // if the URI has one
	forwardedForBuffer = &app.Buffer{Name: "http.forwarded_for", Ways: app.Requests, Hidden: true}
	contentRangeBuffer = &app.Buffer{Name: "http.content_range", Ways: app.Replies, Hidden: true}
)

var buffers = []*app.Buffer{
	methodBuffer, uriBuffer, rawURIBuffer, requestLineBuffer, requestHeaderBuffer, hostBuffer, rawHostBuffer,
	userAgentBuffer, acceptBuffer, acceptEncodingBuffer, acceptLanguageBuffer, refererBuffer, requestBodyBuffer,

	responseLineBuffer, statusCodeBuffer, statusMessageBuffer, responseHeaderBuffer, serverBuffer, locationBuffer,
	responseBodyBuffer,

	versionBuffer, startBuffer, headerBuffer, rawHeaderBuffer, headerNamesBuffer, cookieBuffer, connectionBuffer,
	contentTypeBuffer, contentLengthBuffer,

	authorityBuffer, forwardedForBuffer, contentRangeBuffer,
}
