package rule

import (
	"fmt"
	"math"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/proto"
)

func (p *parser) appEvent(value string) error {
	event := proto.Table.Event(strings.ToLower(value))
	if event == nil {
		return fmt.Errorf("the event %q is not supported", value)
	}
	if err := p.restrict(event.Protocol().WithNesting(), app.BothWays, value); err != nil {
		return err
	}
	return p.OneOf(app.Raised, []app.Range{{Low: event.Code(), High: event.Code()}}, false)
}

func (p *parser) appProtocol(value string) error {
	name, negated := cutNegation(strings.ToLower(value))
	protocol := proto.Table.Named(name)
	if protocol == nil {
		return unknownProtocol(name)
	}
	wanted := protocol.Only()
	if negated {
		wanted = ^(wanted | app.Unknown.Only())
	}
	p.addTest(Test{Field: AppProtocol, Comparison: Comparison{Low: 1, High: math.MaxUint64, Mask: uint64(wanted)}})
	return nil
}
