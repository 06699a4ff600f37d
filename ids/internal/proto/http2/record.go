package http2

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/proto/http"
)

// A record is a stream, or a frame about the connection.
type record struct {
	Version         string       `json:"version"`
	RequestHeaders  []entry      `json:"request_headers,omitempty"`
	ResponseHeaders []entry      `json:"response_headers,omitempty"`
	Hostname        string       `json:"hostname,omitempty"`
	URL             string       `json:"url,omitempty"`
	UserAgent       string       `json:"http_user_agent,omitempty"`
	Method          string       `json:"http_method,omitempty"`
	Status          uint64       `json:"status,omitempty"`
	Length          *uint64      `json:"length,omitempty"` // the last that a field gives
	Stream          streamRecord `json:"http2"`

	message app.Record // of DNS, if it has one
}

// An entry is a field, a new size of the table, or a fault.
type entry struct {
	Name      *string `json:"name,omitempty"`
	Value     *string `json:"value,omitempty"`
	TableSize *uint64 `json:"table_size_update,omitempty"`
	Error     string  `json:"error,omitempty"`
}

type streamRecord struct {
	ID       uint64        `json:"stream_id"`
	Request  *framesRecord `json:"request,omitempty"`
	Response *framesRecord `json:"response,omitempty"`
}

type framesRecord struct {
	Settings    []settingRecord `json:"settings,omitempty"`
	ErrorCode   string          `json:"error_code,omitempty"`
	Priority    *uint64         `json:"priority,omitempty"`
	HasMultiple string          `json:"has_multiple,omitempty"`
}

type settingRecord struct {
	Name  string `json:"settings_id"`
	Value uint64 `json:"settings_value"`
}

var faultNames = [...]string{
	unknownIndex: "HTTP2HeaderDecodeNotIndexed", zeroIndex: "HTTP2HeaderDecodeIndex0", hugeNumber: "HTTP2HeaderDecodeIntegerOverflow",
}

func newRecord(view *app.View, _ app.Direction) app.Record {
	r := newStreamRecord(view)
	if r == nil {
		return nil
	}
	r.message = newMessageRecord(view)
	return r
}

// newStreamRecord returns nil for frames that only keep the connection going.
func newStreamRecord(view *app.View) *record {
	r := &record{Version: "2"}
	r.Stream.ID, _ = view.Fields.Number(streamNumber, app.ToServer)
	r.RequestHeaders = r.entries(view.Fields, app.ToServer)
	r.ResponseHeaders = r.entries(view.Fields, app.ToClient)
	r.Stream.Request = newFramesRecord(view.Fields, app.ToServer, r.Stream.ID)
	r.Stream.Response = newFramesRecord(view.Fields, app.ToClient, r.Stream.ID)
	if r.RequestHeaders == nil && r.ResponseHeaders == nil && r.Stream.Request == nil && r.Stream.Response == nil {
		return nil
	}
	return r
}

func (r *record) entries(fields app.Fields, dir app.Direction) (list []entry) {
	for entries := range fields.All(entriesBuffer, dir) {
		for it := range itemsOf(entries) {
			switch it.kind {
			case aField:
				texts := &[2]string{app.Text(it.name), app.Text(it.value)}
				list = append(list, entry{Name: &texts[0], Value: &texts[1]})
				r.noteField(texts[0], texts[1])
			case aResizing:
				list = append(list, entry{TableSize: new(it.tableSize)})
			default:
				list = append(list, entry{Error: faultNames[it.kind]})
			}
		}
	}
	return list
}

func (r *record) noteField(name, value string) {
	switch strings.ToLower(name) {
	case http.MethodField:
		r.Method = value
	case http.PathField:
		r.URL = value
	case http.AuthorityField:
		r.Hostname = value
	case "host":
		r.Hostname = cmp.Or(r.Hostname, value)
	case "user-agent":
		r.UserAgent = value
	case http.StatusField:
		r.Status, _ = strconv.ParseUint(value, 10, 32) // 0 leaves it out
	case "content-length":
		if length, err := strconv.ParseUint(value, 10, 63); err == nil {
			r.Length = &length
		}
	}
}

func newFramesRecord(fields app.Fields, dir app.Direction, stream uint64) *framesRecord {
	var r framesRecord
	for i := range fields {
		switch field := &fields[i]; {
		case field.Direction != dir:
		case field.Buffer == settingsBuffer:
			r.addSettings(field.Data)
		case field.Buffer == &errorCodeNumber.Buffer && r.ErrorCode == "":
			r.ErrorCode = errorName(app.NumberIn(field.Data), stream)
		case field.Buffer == &errorCodeNumber.Buffer:
			r.HasMultiple = cmp.Or(r.HasMultiple, "error_code")
		case field.Buffer == &priorityNumber.Buffer && r.Priority == nil:
			r.Priority = new(app.NumberIn(field.Data))
		case field.Buffer == &priorityNumber.Buffer:
			r.HasMultiple = cmp.Or(r.HasMultiple, "priority")
		}
	}
	if r.Settings == nil && r.ErrorCode == "" && r.Priority == nil {
		return nil
	}
	return &r
}

func (r *framesRecord) addSettings(list []byte) {
	for entry := range slices.Chunk(list, settingSize) {
		if known, value := parseSetting(entry); known != nil {
			r.Settings = append(r.Settings, settingRecord{strings.ReplaceAll(known.name, "_", ""), value})
		}
	}
}

// errorName has capitals for an error of the connection, as Suricata does.
func errorName(code, stream uint64) string {
	switch {
	case code >= uint64(len(errorCodes)):
		return strconv.FormatUint(code, 10)
	case stream == 0:
		return strings.ToUpper(errorCodes[code].inLog)
	}
	return errorCodes[code].inLog
}

// Companion implements app.Accompanied.
func (r *record) Companion() (key string, other app.Record) { return "dns", r.message }

// Subject returns the name that DNS asks for, or else the whole URL.
func (r *record) Subject(server netip.Addr) string {
	if r.message != nil {
		return r.message.Subject(server)
	}
	if !strings.HasPrefix(r.URL, "/") {
		return cmp.Or(r.URL, r.Hostname)
	}
	return "http://" + cmp.Or(r.Hostname, server.String()) + r.URL
}
