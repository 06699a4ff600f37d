// Package rdp is yet to be written.
package rdp

import "github.com/pinspot/pinspot/ids/internal/app"

// Protocol has no transport, so it is not in the table.
var Protocol = &app.Protocol{Name: "rdp"}
