// Package websocket reads WebSocket (RFC 6455) with its compression (RFC 7692), once HTTP/1 has switched to it.
package websocket

import (
	"fmt"
	"math"
	"net/netip"
	"strconv"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/proto/http"
	"github.com/pinspot/pinspot/ids/internal/setting"
)

// Protocol is WebSocket. Each frame is a transaction of its own.
var Protocol = &app.Protocol{
	Name:     "websocket",
	TCP:      app.Transport{Expected: true, NewParser: newParser},
	Buffers:  []*app.Buffer{payloadBuffer},
	Numbers:  []*app.Number{flagsNumber, opcodeNumber, maskNumber},
	Events:   []*app.Event{frameTooLong, messageTooLong, bomb, inflatingFailed},
	Frames:   []*app.Frame{headerFrame, dataFrame, wholeFrame},
	Keywords: []app.Keyword{{Name: "websocket.flags", Parse: parseFlags}},
	Settings: []*setting.Setting{maxPayload, maxRatio},
	Record:   newRecord,
}

func init() {
	newUpgraded := func([]http.Field) app.Parser { return newParser() }
	http.RegisterUpgrade(http.Upgrade{Name: "websocket", Protocol: Protocol, NewParser: newUpgraded})
}

var (
	payloadBuffer = &app.Buffer{Name: "websocket.payload", Ways: app.BothWays, Long: true}

	flagsNumber  = &app.Number{Buffer: app.Buffer{Name: "websocket.flags", Ways: app.BothWays, Hidden: true}, Bits: 8}
	opcodeNumber = &app.Number{Buffer: app.Buffer{Name: "websocket.opcode", Ways: app.BothWays}, Bits: 8, Names: opcodesByName()}
	maskNumber   = &app.Number{Buffer: app.Buffer{Name: "websocket.mask", Ways: app.BothWays}, Bits: 32}
)

var (
	headerFrame = &app.Frame{Name: "header"}
	dataFrame   = &app.Frame{Name: "data"}
	wholeFrame  = &app.Frame{Name: "pdu"}
)

var (
	frameTooLong    = &app.Event{Name: "skip_end_of_payload"}
	messageTooLong  = &app.Event{Name: "reassembly_limit_reached"}
	bomb            = &app.Event{Name: "decompression_bomb"}
	inflatingFailed = &app.Event{Name: "failed_decompression"}
)

const settingPrefix = "app-layer.protocols.websocket."

var (
	maxPayload = &setting.Setting{
		Key: settingPrefix + "max-payload-size", Unit: setting.Bytes, Stock: math.MaxUint16, Least: 1, Most: limit.LargestBody,
	}
	maxRatio = &setting.Setting{Key: settingPrefix + "max-ratio", Stock: 128, Least: 1, Most: math.MaxUint16}
)

var opcodeNames = [opcodeBits + 1]string{0: "continuation", 1: "text", 2: "binary", 8: "close", 9: "ping", 10: "pong"}

func opcodesByName() map[string]uint64 {
	byName := map[string]uint64{}
	for opcode, name := range opcodeNames {
		if name != "" {
			byName[name] = uint64(opcode)
		}
	}
	return byName
}

var flagsByName = map[string]uint8{"fin": flagFinal, "comp": flagCompressed}

// parseFlags takes a comparison, or the names of flags that must be set or, after a !, clear.
func parseFlags(r app.Rule, value string) error {
	if strings.ContainsAny(value, "0123456789") {
		return r.Compare(flagsNumber, value)
	}
	var named, set uint8
	for word := range strings.FieldsFuncSeq(strings.ToLower(value), func(c rune) bool { return c == ',' || c == ' ' }) {
		name, isNegated := strings.CutPrefix(word, "!")
		flag := flagsByName[name]
		if flag == 0 || named&flag != 0 {
			return fmt.Errorf("%q is neither fin nor comp, or is named twice", name)
		}
		named |= flag
		if !isNegated {
			set |= flag
		}
	}
	return r.Compare(flagsNumber, fmt.Sprintf("&%d=%d", named, set))
}

// A record is a frame.
type record struct {
	IsFinal bool    `json:"fin"`
	Mask    *uint64 `json:"mask,omitempty"`
	Opcode  string  `json:"opcode"`
}

func newRecord(view *app.View, dir app.Direction) app.Record {
	opcode, ok := view.Fields.Number(opcodeNumber, dir)
	if !ok {
		return nil
	}
	flags, _ := view.Fields.Number(flagsNumber, dir)
	r := &record{IsFinal: flags&flagFinal != 0, Opcode: opcodeNames[opcode]}
	if r.Opcode == "" {
		r.Opcode = "unknown-" + strconv.FormatUint(opcode, 10)
	}
	if mask, isMasked := view.Fields.Number(maskNumber, dir); isMasked {
		r.Mask = &mask
	}
	return r
}

// Subject implements app.Record.
func (r *record) Subject(netip.Addr) string { return r.Opcode }
