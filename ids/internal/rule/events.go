package rule

import (
	"fmt"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/anomaly"
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/proto"
)

func (p *parser) appEvent(value string) error {
	if event, ok := anomaly.Named(value); ok && event.Kind() == anomaly.Recognition {
		p.requireEvent(event)
		return nil
	}
	event := proto.Table.Event(strings.ToLower(value))
	if event == nil {
		return unknownEvent(value)
	}
	if err := p.restrict(event.Protocol().WithNesting(), app.BothWays, value); err != nil {
		return err
	}
	return p.OneOf(app.Raised, []app.Range{{Low: event.Code(), High: event.Code()}}, false)
}

// olderEventNames are those of Suricata's own rules for two events.
var olderEventNames = strings.NewReplacer("_with_different_ack", "_with_diff_ack")

// packetEvent returns a keyword whose values are the names of events without a prefix.
func packetEvent(prefix string) keyword {
	return valued(func(p *parser, value string) error {
		event, ok := anomaly.Named(prefix + olderEventNames.Replace(unquoted(value)))
		if !ok || event.Kind() == anomaly.Recognition {
			return unknownEvent(value)
		}
		p.requireEvent(event)
		return nil
	})
}

func (p *parser) requireEvent(event anomaly.Event) {
	p.addTest(Test{Field: Event, Argument: uint8(event), Comparison: equalTo(1)})
}

func unknownEvent(name string) error { return fmt.Errorf("the event %q is not supported", name) }

// Events returns the kinds of those that a packet must have raised for the rule to match.
func (r *Rule) Events() (kinds anomaly.Kind) {
	for i := range r.Tests {
		if r.Tests[i].Field == Event {
			kinds |= anomaly.Event(r.Tests[i].Argument).Kind()
		}
	}
	return kinds
}
