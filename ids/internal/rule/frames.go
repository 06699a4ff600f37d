package rule

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/packet"
	"github.com/pinspot/pinspot/ids/internal/proto"
)

// frame takes a name such as "proto.request.line", or one without its protocol if the header has that.
func (p *parser) frame(value string) error {
	name := strings.ToLower(unquoted(value))
	protocol := p.ownProtocol()
	if prefix, rest, _ := strings.Cut(name, "."); frameOf(proto.Table.Named(prefix), rest) != nil {
		protocol, name = proto.Table.Named(prefix), rest
	}
	frame := frameOf(protocol, name)
	switch {
	case frame == nil && protocol == nil && strings.TrimPrefix(name, "tcp.") == app.StreamFrame.Name:
		p.Scope, p.CountsFromStream = Stream|StreamOnly, true
		return errors.Join(p.requireTCP(), p.stick(app.Payload))
	case frame == nil && protocol == nil:
		return fmt.Errorf("the frame %q is not supported: it is written PROTOCOL.NAME, unless the header names its protocol", value)
	case frame == nil:
		return fmt.Errorf("%s has no frame %q", protocol, value)
	case p.Frame != nil && p.Frame != frame:
		return errors.New("a rule inspects one kind of frame")
	case frame == app.StreamFrame:
		if err := errors.Join(p.requireTCP(), p.restrict(protocol.Only(), app.BothWays, value)); err != nil {
			return err
		}
	}
	p.Frame = frame
	return p.stick(frame.Buffer())
}

func frameOf(protocol *app.Protocol, name string) *app.Frame {
	switch {
	case protocol == nil:
		return nil
	case name == app.StreamFrame.Name && protocol.TCP.Exists():
		return app.StreamFrame
	case onlyRenames(protocol):
		protocol = protocol.Nests[0]
	}
	if at := slices.IndexFunc(protocol.Frames, func(f *app.Frame) bool { return f.Name == name }); at >= 0 {
		return protocol.Frames[at]
	}
	return nil
}

func (p *parser) requireTCP() error {
	if p.Transport != packet.TCP && p.Transport != AnyTransport {
		return errors.New("only TCP has a stream")
	}
	p.Transport = packet.TCP
	return nil
}

// ownProtocol returns the one that the rule is for, leaving aside those that carry it, or nil.
func (p *parser) ownProtocol() *app.Protocol {
	for _, protocol := range proto.Table.Protocols {
		if p.Protocols == protocol.Only() || p.Protocols == protocol.WithNesting() {
			return protocol
		}
	}
	return nil
}

// checkFrame refuses what a frame's transaction never has.
func (p *parser) checkFrame() error {
	if p.Frame == nil {
		return nil
	}
	for _, s := range p.Sections {
		if s.Buffer != p.Frame.Buffer() && (s.Buffer == app.Payload || s.Buffer.InTransaction()) {
			p.option = s.Option
			return fmt.Errorf("a rule cannot inspect both a frame and %s", s.Buffer)
		}
	}
	if len(p.Progress) > 0 || p.Paired {
		return errors.New("a frame belongs to no transaction, so it has no state and no reply")
	}
	return nil
}
