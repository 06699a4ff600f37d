package http2

import (
	"fmt"
	"math"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
)

var (
	headerNameBuffer = &app.Buffer{Name: "http2.header_name", Ways: app.BothWays, Repeats: true, Listed: true}

	frameTypeNumber = listed("http2.frametype", 8, map[string]uint64{
		"data": 0, "headers": 1, "priority": 2, "rststream": 3, "rst_stream": 3, "settings": 4, "pushpromise": 5,
		"push_promise": 5, "ping": 6, "goaway": 7, "windowupdate": 8, "window_update": 8, "continuation": 9,
	})
	errorCodeNumber  = listed("http2.errorcode", 32, errorCodesByName())
	priorityNumber   = listed("http2.priority", 8, nil)
	windowNumber     = listed("http2.window", 32, nil)
	sizeUpdateNumber = listed("http2.size_update", 64, nil)
)

// These serve the record.
var (
	entriesBuffer  = &app.Buffer{Name: "http2.entries", Ways: app.BothWays, Repeats: true, Hidden: true} // of one block
	settingsBuffer = &app.Buffer{Name: "http2.setting_list", Ways: app.BothWays, Repeats: true, Hidden: true}
	streamNumber   = &app.Number{Buffer: app.Buffer{Name: "http2.stream_id", Ways: app.BothWays, Hidden: true}, Bits: 32}
)

func listed(name string, bits int, names map[string]uint64) *app.Number {
	return &app.Number{Buffer: app.Buffer{Name: name, Ways: app.BothWays, Repeats: true, Listed: true}, Bits: bits, Names: names}
}

// errorCodes has their names in rules and in the log.
var errorCodes = [...]struct{ inRules, inLog string }{
	{"no_error", "NoError"}, {"protocol_error", "ProtocolError"}, {"internal_error", "InternalError"},
	{"flow_control_error", "FlowControlError"}, {"settings_timeout", "SettingsTimeout"}, {"stream_closed", "StreamClosed"},
	{"frame_size_error", "FrameSizeError"}, {"refused_stream", "RefusedStream"}, {"cancel", "Cancel"},
	{"compression_error", "CompressionError"}, {"connect_error", "ConnectError"}, {"enhance_your_calm", "EnhanceYourCalm"},
	{"inadequate_security", "InadequateSecurity"}, {"http_1_1_required", "Http11Required"},
}

func errorCodesByName() map[string]uint64 {
	byName := map[string]uint64{}
	for code, names := range errorCodes {
		byName[names.inRules] = uint64(code)
	}
	return byName
}

// A peerSetting is one that a frame can have.
type peerSetting struct {
	id     uint16
	name   string
	number *app.Number
}

const headerTableSizeID = 1

var peerSettings = []peerSetting{
	newPeerSetting(headerTableSizeID, "SETTINGS_HEADER_TABLE_SIZE"),
	newPeerSetting(2, "SETTINGS_ENABLE_PUSH"),
	newPeerSetting(3, "SETTINGS_MAX_CONCURRENT_STREAMS"),
	newPeerSetting(4, "SETTINGS_INITIAL_WINDOW_SIZE"),
	newPeerSetting(5, "SETTINGS_MAX_FRAME_SIZE"),
	newPeerSetting(6, "SETTINGS_MAX_HEADER_LIST_SIZE"),
	newPeerSetting(8, "SETTINGS_ENABLE_CONNECT_PROTOCOL"),
	newPeerSetting(9, "SETTINGS_NO_RFC7540_PRIORITIES"),
}

func newPeerSetting(id uint16, name string) peerSetting {
	number := listed("http2."+strings.ToLower(name), 32, nil)
	number.Hidden = true
	return peerSetting{id, name, number}
}

func settingNumbers() (numbers []*app.Number) {
	for _, known := range peerSettings {
		numbers = append(numbers, known.number)
	}
	return numbers
}

// settingWithID returns nil for one that is not known.
func settingWithID(id uint16) *peerSetting {
	for i := range peerSettings {
		if peerSettings[i].id == id {
			return &peerSettings[i]
		}
	}
	return nil
}

// parseSettings takes a name, which a comparison may follow.
func parseSettings(r app.Rule, value string) error {
	value = strings.TrimSpace(strings.Trim(value, `"`))
	name, comparison := value, ""
	if end := strings.IndexAny(value, " <>=!&"); end >= 0 {
		name, comparison = value[:end], strings.TrimSpace(value[end:])
	}
	for _, known := range peerSettings {
		switch {
		case !strings.EqualFold(name, known.name):
		case comparison == "":
			return r.OneOf(known.number, []app.Range{{High: math.MaxUint32}}, false)
		default:
			return r.Compare(known.number, comparison)
		}
	}
	return fmt.Errorf("%q is not the name of a setting, such as %s", name, peerSettings[0].name)
}
