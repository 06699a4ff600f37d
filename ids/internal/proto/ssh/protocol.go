// Package ssh reads the banners of an SSH connection, and follows it until it is encrypted.
package ssh

import "github.com/pinspot/pinspot/ids/internal/app"

// Protocol is SSH. A connection is one transaction.
var Protocol = &app.Protocol{
	Name:                "ssh",
	TCP:                 app.Transport{Probe: probe, NewParser: func() app.Parser { return &parser{} }},
	Buffers:             []*app.Buffer{versionBuffer, softwareBuffer},
	InspectsEndOfCipher: true,
}

var (
	versionBuffer  = &app.Buffer{Name: "ssh.proto", Ways: app.BothWays, Aliases: []string{"ssh_proto"}}
	softwareBuffer = &app.Buffer{Name: "ssh.software", Ways: app.BothWays, Aliases: []string{"ssh_software"}}
)

func probe(data []byte, _ app.Ports) app.Verdict { return app.Opens(data, app.IsEitherWay, "SSH-") }
