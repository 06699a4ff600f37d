// Package nfs is yet to be written.
package nfs

import "github.com/pinspot/pinspot/ids/internal/app"

// Protocol has no transport, so it is not in the table.
var Protocol = &app.Protocol{Name: "nfs"}
