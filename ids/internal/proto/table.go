// Package proto lists the application protocols. Each is one [app.Protocol] in a folder below.
package proto

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/proto/bittorrent"
	"github.com/pinspot/pinspot/ids/internal/proto/dcerpc"
	"github.com/pinspot/pinspot/ids/internal/proto/dhcp"
	"github.com/pinspot/pinspot/ids/internal/proto/dns"
	"github.com/pinspot/pinspot/ids/internal/proto/ftp"
	"github.com/pinspot/pinspot/ids/internal/proto/http"
	"github.com/pinspot/pinspot/ids/internal/proto/http2"
	"github.com/pinspot/pinspot/ids/internal/proto/ike"
	"github.com/pinspot/pinspot/ids/internal/proto/imap"
	"github.com/pinspot/pinspot/ids/internal/proto/krb5"
	"github.com/pinspot/pinspot/ids/internal/proto/ldap"
	"github.com/pinspot/pinspot/ids/internal/proto/mdns"
	"github.com/pinspot/pinspot/ids/internal/proto/mqtt"
	"github.com/pinspot/pinspot/ids/internal/proto/nfs"
	"github.com/pinspot/pinspot/ids/internal/proto/ntp"
	"github.com/pinspot/pinspot/ids/internal/proto/pop3"
	"github.com/pinspot/pinspot/ids/internal/proto/quic"
	"github.com/pinspot/pinspot/ids/internal/proto/rdp"
	"github.com/pinspot/pinspot/ids/internal/proto/rfb"
	"github.com/pinspot/pinspot/ids/internal/proto/sip"
	"github.com/pinspot/pinspot/ids/internal/proto/smb"
	"github.com/pinspot/pinspot/ids/internal/proto/smtp"
	"github.com/pinspot/pinspot/ids/internal/proto/snmp"
	"github.com/pinspot/pinspot/ids/internal/proto/ssh"
	"github.com/pinspot/pinspot/ids/internal/proto/telnet"
	"github.com/pinspot/pinspot/ids/internal/proto/tftp"
	"github.com/pinspot/pinspot/ids/internal/proto/tls"
	"github.com/pinspot/pinspot/ids/internal/proto/websocket"
)

// Table has every protocol. The first whose probe does not rule a flow out decides, so those that open
// with a word come before those that only have plausible numbers.
var Table = withUnparsed(app.NewTable(
	sip.Protocol, // before HTTP, with which it shares methods
	http2.Protocol,
	http2.DNSProtocol,
	http.Protocol,
	websocket.Protocol,
	tls.Protocol,
	ftp.Protocol,
	ftp.DataProtocol,
	smtp.Protocol,
	pop3.Protocol,
	imap.Protocol,
	ssh.Protocol,
	rfb.Protocol,
	smb.Protocol,
	rdp.Protocol,
	telnet.Protocol,
	mqtt.Protocol,
	dhcp.Protocol,
	bittorrent.Protocol,
	quic.Protocol,
	nfs.Protocol,
	dcerpc.Protocol,
	krb5.Protocol,
	ldap.Protocol,
	snmp.Protocol,
	ike.Protocol,
	tftp.Protocol,
	ntp.Protocol,
	mdns.Protocol,
	dns.Protocol,
))
