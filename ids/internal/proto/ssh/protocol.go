// Package ssh reads the banners and the offers of an SSH connection (RFC 4253), and follows it until it is encrypted.
package ssh

import "github.com/pinspot/pinspot/ids/internal/app"

// Protocol is SSH. A connection is one transaction.
var Protocol = &app.Protocol{
	Name:    "ssh",
	Manners: app.Manners{ShowsBothWays: true},
	TCP:     app.Transport{Probe: probe, NewParser: func() app.Parser { return &parser{} }},
	Buffers: []*app.Buffer{
		versionBuffer, softwareBuffer,
		hashBuffers[app.ToServer], hashBuffers[app.ToClient], offerBuffers[app.ToServer], offerBuffers[app.ToClient],
	},
	Events:   []*app.Event{invalidBanner, longBanner, invalidRecord, longOffer},
	Frames:   []*app.Frame{headerFrame, dataFrame, packetFrame},
	Keywords: keywords,
	States: [2][]string{
		app.ToServer: {"request_in_progress", "request_banner_wait_eol", "request_banner_done", "request_finished"},
		app.ToClient: {"response_in_progress", "response_banner_wait_eol", "response_banner_done", "response_finished"},
	},
	Record:              newRecord,
	InspectsEndOfCipher: true,
}

const (
	inLongBanner app.State = iota + 1
	bannerDone
)

var (
	versionBuffer  = &app.Buffer{Name: "ssh.proto", Ways: app.BothWays, Aliases: []string{"ssh_proto"}}
	softwareBuffer = &app.Buffer{Name: "ssh.software", Ways: app.BothWays, Aliases: []string{"ssh_software"}}

	// The algorithms that each side offers, as HASSH spells them, and the MD5 of that.
	offerBuffers = [2]*app.Buffer{
		{Name: "ssh.hassh.string", Ways: app.Requests, Aliases: []string{"ssh-hassh-string"}},
		{Name: "ssh.hassh.server.string", Ways: app.Replies, Aliases: []string{"ssh-hassh-server-string"}},
	}
	hashBuffers = [2]*app.Buffer{
		{Name: "ssh.hassh", Ways: app.Requests, Lower: true, Aliases: []string{"ssh-hassh"}, Holds: app.Digest},
		{Name: "ssh.hassh.server", Ways: app.Replies, Lower: true, Aliases: []string{"ssh-hassh-server"}, Holds: app.Digest},
	}
)

var (
	invalidBanner = &app.Event{Name: "invalid_banner"}
	longBanner    = &app.Event{Name: "long_banner"}
	invalidRecord = &app.Event{Name: "invalid_record"}
	longOffer     = &app.Event{Name: "long_kex_record"}
)

var (
	headerFrame = &app.Frame{Name: "record.hdr"}
	dataFrame   = &app.Frame{Name: "record.data"}
	packetFrame = &app.Frame{Name: "record.pdu"}
)

const bannerStart = "SSH-"

func probe(data []byte, _ app.Ports) app.Verdict {
	return app.Opens(data, app.IsEitherWay, bannerStart)
}
