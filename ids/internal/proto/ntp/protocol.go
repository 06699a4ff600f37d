// Package ntp is yet to be written.
package ntp

import "github.com/pinspot/pinspot/ids/internal/app"

// Protocol has no transport, so it is not in the table.
var Protocol = &app.Protocol{Name: "ntp"}
