// Package imap is yet to be written.
package imap

import "github.com/pinspot/pinspot/ids/internal/app"

// Protocol has no transport, so it is not in the table.
var Protocol = &app.Protocol{Name: "imap"}
