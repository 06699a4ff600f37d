// Package http2 is yet to be written.
package http2

import "github.com/pinspot/pinspot/ids/internal/app"

// Protocol has no transport, so it is not in the table.
var Protocol = &app.Protocol{Name: "http2"}

// DNSProtocol is DNS over HTTP/2.
var DNSProtocol = &app.Protocol{Name: "doh2"}
