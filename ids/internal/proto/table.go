// Package proto lists the application protocols. Each is one [app.Protocol] in a folder below.
package proto

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/proto/dcerpc"
	"github.com/pinspot/pinspot/ids/internal/proto/dns"
	"github.com/pinspot/pinspot/ids/internal/proto/ftp"
	"github.com/pinspot/pinspot/ids/internal/proto/http"
	"github.com/pinspot/pinspot/ids/internal/proto/sip"
	"github.com/pinspot/pinspot/ids/internal/proto/smb"
	"github.com/pinspot/pinspot/ids/internal/proto/smtp"
	"github.com/pinspot/pinspot/ids/internal/proto/ssh"
	"github.com/pinspot/pinspot/ids/internal/proto/tls"
)

// Table has every protocol. The first whose probe does not rule a flow out decides, so those that open
// with a word come before those that only have plausible numbers.
var Table = withUnparsed(app.NewTable(
	sip.Protocol, // before HTTP, with which it shares methods
	http.Protocol,
	tls.Protocol,
	ftp.Protocol,
	ftp.DataProtocol,
	smtp.Protocol,
	ssh.Protocol,
	smb.Protocol,
	dcerpc.Protocol,
	dns.Protocol,
))
