package flow

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/packet"
	"github.com/pinspot/pinspot/ids/internal/setting"
)

// Options configure a Tracker.
type Options struct {
	Protocols *app.Table
	Settings  setting.Values  // its bounds hold for all trackers together
	Midstream bool            // pick up TCP connections whose handshake was not seen, or only one side of them
	Files     *app.FileFilter // nil if no file is wanted
	Logged    app.Protocols   // whose transactions get records

	// Relieve is called whenever a Crowd of inspections has gathered, or they hold as many KiB. It must Recycle.
	Relieve func()
	Crowd   int

	// BeforeWaiting is called before the tracker waits for others, with the place that it has got to. It may Recycle.
	BeforeWaiting func(Order)
}

func (o *Options) bounds() [numResources]int {
	return [...]int{bytesHeld: o.Settings.Int(setting.StreamMemory), openFlows: o.Settings.Int(setting.FlowMemory) / limit.FlowSize}
}

// timeouts say how long the flows of a transport may be silent, in nanoseconds.
type timeouts struct{ unanswered, established, closed int64 }

type timeoutTable struct{ tcp, udp, icmp, other timeouts }

func (o *Options) timeouts() timeoutTable {
	of := func(t setting.Timeouts) timeouts {
		return timeouts{o.Settings.Nanoseconds(t.New), o.Settings.Nanoseconds(t.Established), o.Settings.Nanoseconds(setting.ClosedTimeout)}
	}
	return timeoutTable{of(setting.TCPTimeouts), of(setting.UDPTimeouts), of(setting.ICMPTimeouts), of(setting.OtherTimeouts)}
}

func (t *timeoutTable) of(transport packet.Protocol) *timeouts {
	switch {
	case transport == packet.TCP:
		return &t.tcp
	case transport == packet.UDP:
		return &t.udp
	case transport.IsICMP():
		return &t.icmp
	}
	return &t.other
}

// depths returns how many bytes of a stream are parsed, by the index of its protocol.
func (o *Options) depths(followsFiles bool) (depths [app.MaxProtocols]int64) {
	for _, p := range o.Protocols.Protocols {
		switch {
		case p.CarriesFiles && (followsFiles || o.Files != nil):
			depths[p.Index()] = setting.NoDepthLimit
		case p.Depth != nil:
			depths[p.Index()] = o.Settings.Of(p.Depth)
		default:
			depths[p.Index()] = o.Settings.Of(setting.StreamDepth)
		}
	}
	return depths
}
