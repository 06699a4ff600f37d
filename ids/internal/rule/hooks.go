package rule

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// A Progress compares how far a transaction of a protocol has come, in the rule's direction.
type Progress struct {
	Comparison
	Protocol *app.Protocol
	Option   Option
}

// A PacketHook names the packets that a rule is tried on.
type PacketHook uint8

// The hooks. Nothing is blocked, so it makes no difference whether a rule runs before a packet has its flow.
const (
	EachPacket PacketHook = iota + 1
	FlowStart             // the first each way
)

var packetHooks = map[string]PacketHook{"all": EachPacket, "pre_flow": EachPacket, "pre_stream": EachPacket, "flow_start": FlowStart}

func (p *parser) packetHook(name string) error {
	p.Hook = packetHooks[name]
	if p.Hook == 0 {
		return fmt.Errorf("the hook %q is not all, flow_start, pre_flow or pre_stream", name)
	}
	return nil
}

// appLayerState takes a state that must have been reached or, after < or >, one to compare with.
func (p *parser) appLayerState(value string) error {
	protocol := p.ownProtocol()
	if protocol == nil {
		return errors.New("app-layer-state needs an application protocol in the header")
	}
	value = strings.ToLower(unquoted(value))
	name := strings.TrimLeft(value, "<>= ")
	return p.addProgress(protocol, strings.TrimSpace(strings.TrimSuffix(value, name)), name)
}

func (p *parser) addProgress(protocol *app.Protocol, symbol, name string) error {
	dir, state, err := findState(protocol, name)
	if err != nil {
		return err
	}
	progress := Progress{between(state, math.MaxUint64), protocol, p.option}
	if onlyRenames(protocol) {
		progress.Protocol = protocol.Nests[0]
	}
	if symbol != "" {
		progress.Comparison, err = parseComparison(fmt.Sprint(symbol, state), 8)
	}
	p.Progress = append(p.Progress, progress)
	return errors.Join(err, p.restrict(protocol.WithNesting(), app.Ways(1)<<dir, name))
}

// onlyRenames reports whether a flow becomes the protocol with the parser that it had, which is that of the first nested one.
func onlyRenames(protocol *app.Protocol) bool {
	return protocol.TCP.NewParser == nil && len(protocol.Nests) > 0
}

func findState(protocol *app.Protocol, name string) (_ app.Direction, state uint64, _ error) {
	var known []string
	for dir, side := range [...]string{app.ToServer: "request", app.ToClient: "response"} {
		states := protocol.StatesOf(app.Direction(dir))
		at := slices.Index(states, name)
		switch name {
		case side + "_started":
			at = 0
		case side + "_complete":
			at = len(states) - 1
		}
		if at >= 0 {
			return app.Direction(dir), uint64(at), nil
		}
		known = append(known, states...)
	}
	return 0, 0, fmt.Errorf("%s has no state %q: it has %s", protocol, name, strings.Join(known, ", "))
}
