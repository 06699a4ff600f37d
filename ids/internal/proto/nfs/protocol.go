// Package nfs reads NFS 2 (RFC 1094), 3 (RFC 1813) and 4 (RFC 7530, 8881 and 7862), and the RPC that carries it (RFC 5531).
package nfs

import (
	"fmt"
	"regexp"
	"strconv"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/setting"
	"github.com/pinspot/pinspot/ids/internal/share"
)

// Protocol is NFS. A transaction is a call with its reply, or all the reads or all the writes of a file.
var Protocol = &app.Protocol{
	Name:         "nfs",
	TCP:          app.Transport{Probe: probeStream, NewParser: func() app.Parser { return &streamParser{} }},
	UDP:          app.Transport{Probe: probeDatagram, NewParser: func() app.Parser { return &datagramParser{} }, OwnPorts: []uint16{port}},
	Depth:        depth,
	CarriesFiles: true,
	Buffers:      []*app.Buffer{callBuffer, nameBuffer, newNameBuffer, handleBuffer, resultBuffer, progressBuffer},
	Numbers:      []*app.Number{procedureNumber, versionNumber},
	Keywords: []app.Keyword{
		comparing("nfs_procedure", procedureNumber), comparing("nfs.version", versionNumber), comparing("nfs_version", versionNumber),
	},
	Frames: []*app.Frame{
		rpcFrame, rpcHeaderFrame, rpcDataFrame, credentialsFrame,
		nfsFrame, statusFrame, compoundFrame, compoundHeaderFrame, operationsFrame, compoundStatusFrame,
	},
	Settings: thresholds.Settings(depth),
	Events: thresholds.Events(
		malformedData, unknownVersion,

		// Rules may name these. Nothing here can cause them.
		&app.Event{Name: "unsupported_version"}, &app.Event{Name: "truncated_file_data"},
	),
	Record: newRecord,
}

const port = 2049

// depth has no limit, since one connection carries all that a client does while it has the share mounted.
var depth = setting.Depth("pinspot.nfs-depth", setting.NoDepthLimit)

var thresholds = share.NewThresholds("nfs")

var (
	// procedureNumber has the operation in version 4. A file that is written may have COMMIT too.
	procedureNumber = &app.Number{Buffer: app.Buffer{Name: "nfs_procedure", Ways: app.Requests, Repeats: true, Listed: true, Hidden: true}, Bits: 32}
	versionNumber   = &app.Number{Buffer: app.Buffer{Name: "nfs.version", Ways: app.Requests, Hidden: true}, Bits: 32}
)

var rangeForm = regexp.MustCompile(`^(!?)\s*(\d+)\s*(?:<>|-)\s*(\d+)$`)

// comparing returns a keyword whose ranges have both their ends, unlike those of other numbers.
func comparing(name string, number *app.Number) app.Keyword {
	return app.Keyword{Name: name, Parse: func(r app.Rule, value string) error {
		parts := rangeForm.FindStringSubmatch(value)
		if parts == nil {
			return r.Compare(number, value)
		}
		low, lowErr := strconv.ParseUint(parts[2], 10, number.Bits)
		high, highErr := strconv.ParseUint(parts[3], 10, number.Bits)
		if lowErr != nil || highErr != nil || low > high {
			return fmt.Errorf("%q is not a range of numbers of %d bits, with the lower first", value, number.Bits)
		}
		return r.OneOf(number, []app.Range{{Low: low, High: high}}, parts[1] == "!")
	}}
}

var (
	malformedData  = &app.Event{Name: "malformed_data"}
	unknownVersion = &app.Event{Name: "non_existing_version"}
)

var (
	rpcFrame         = &app.Frame{Name: "rpc.pdu"}
	rpcHeaderFrame   = &app.Frame{Name: "rpc.hdr"}
	rpcDataFrame     = &app.Frame{Name: "rpc.data"}
	credentialsFrame = &app.Frame{Name: "rpc.creds"}

	nfsFrame    = &app.Frame{Name: "nfs.pdu"}
	statusFrame = &app.Frame{Name: "nfs.status"}

	compoundFrame       = &app.Frame{Name: "nfs4.pdu"}
	compoundHeaderFrame = &app.Frame{Name: "nfs4.hdr"}
	operationsFrame     = &app.Frame{Name: "nfs4.ops"}
	compoundStatusFrame = &app.Frame{Name: "nfs4.status"}
)

func probeStream(data []byte, ports app.Ports) app.Verdict {
	if len(data) < markSize {
		return app.NotThis
	}
	size, isLast := parseMark(data)
	switch {
	case size > largestRecord || size < openingSize || !isLast && !ports.Has(port):
		return app.NotThis
	case len(data) < markSize+openingSize:
		return app.NeedsMore
	}
	return senderOf(data[markSize:], ports)
}

// probeDatagram takes no bare ping for a flow of NFS, as Suricata does not. On the usual port, all that follows is probed too.
func probeDatagram(data []byte, ports app.Ports) app.Verdict {
	const pingSize, pongSize = 40, 24
	verdict := senderOf(data, ports)
	if ports.Has(port) && (verdict == app.IsRequest && len(data) <= pingSize || len(data) <= pongSize) {
		return app.NotThis
	}
	return verdict
}

// senderOf needs the port for all but a call of NFS, since replies do not say what they answer.
func senderOf(data []byte, ports app.Ports) app.Verdict {
	switch {
	case len(data) < openingSize:
	case isCall(data) && (programOf(data) == program || ports.Has(port)):
		return app.IsRequest
	case isAcceptance(data) && ports.Has(port):
		return app.IsReply
	}
	return app.NotThis
}
