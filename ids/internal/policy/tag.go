package policy

import (
	"math"
	"time"

	"github.com/pinspot/pinspot/ids/internal/packet"
	"github.com/pinspot/pinspot/ids/internal/rule"
	"github.com/pinspot/pinspot/ids/internal/span"
)

// tagLifetime ends a tag that counts packets or bytes, if they never come.
const tagLifetime = 10 * time.Minute

// A tag is how much more of a session or of a host's traffic is logged.
type tag struct{ packets, bytes int64 }

func sessionKey(t packet.Tuple) packet.Tuple {
	if t.Dst.Less(t.Src) || t.Dst == t.Src && t.DstPort < t.SrcPort {
		return t.Reversed()
	}
	return t
}

func hostKey(host span.Point) packet.Tuple { return packet.Tuple{Src: host} }

func (p *Policy) startTag(t rule.Tag) {
	k := sessionKey(p.match.Tuple)
	if t.Owner != rule.ByFlow {
		k = hostKey(p.hosts(t.Owner).a)
	}
	left, lifetime := tag{math.MaxInt64, math.MaxInt64}, tagLifetime
	switch t.Unit {
	case "packets":
		left.packets = int64(t.Count)
	case "bytes":
		left.bytes = int64(t.Count)
	default:
		lifetime = time.Duration(t.Count) * time.Second
	}
	*p.tags.put(k, p.match.Time, lifetime) = left
	p.tagsEnd = max(p.tagsEnd, p.match.Time+int64(lifetime))
}

// IsTagging reports whether a packet at that time could be tagged.
func (p *Policy) IsTagging(now int64) bool { return len(p.tags.entries) > 0 && now <= p.tagsEnd }

// Tagged counts a packet against the tags that it falls under, and reports whether there is one.
func (p *Policy) Tagged(pkt *packet.Packet) (tagged bool) {
	for _, k := range [...]packet.Tuple{sessionKey(pkt.Tuple), hostKey(pkt.Src), hostKey(pkt.Dst)} {
		if left := p.tags.get(k, pkt.Frame.Clock); left != nil {
			left.packets--
			left.bytes -= int64(pkt.Size)
			if left.packets < 0 || left.bytes < 0 {
				delete(p.tags.entries, k)
			} else {
				tagged = true
			}
		}
	}
	return tagged
}
