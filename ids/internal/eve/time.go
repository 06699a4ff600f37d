package eve

import (
	"sync/atomic"
	"time"
)

// Time is nanoseconds since 1970. It is logged in the local zone, as Suricata does.
type Time int64

const timeLayout = `"2006-01-02T15:04:05.000000-0700"`

// MarshalJSON implements json.Marshaler.
func (t Time) MarshalJSON() ([]byte, error) {
	return time.Unix(0, int64(t)).AppendFormat(nil, timeLayout), nil
}

// A spelling is that of a whole second.
type spelling struct {
	second int64
	text   []byte
}

// spellings has those of recent seconds, since records come by the thousand in each.
var spellings [256]atomic.Pointer[spelling]

// AppendJSON implements quickjson.Appender.
func (t Time) AppendJSON(dst []byte) []byte {
	when := time.Unix(0, int64(t))
	slot := &spellings[uint64(when.Unix())%uint64(len(spellings))]
	known := slot.Load()
	if known == nil || known.second != when.Unix() {
		known = &spelling{when.Unix(), time.Unix(when.Unix(), 0).AppendFormat(nil, timeLayout)}
		slot.Store(known)
	}
	dst = append(dst, known.text...)
	at := len(dst) - len(`-0700"`)
	for microseconds := when.Nanosecond() / 1000; microseconds > 0; microseconds /= 10 {
		at--
		dst[at] = byte('0' + microseconds%10)
	}
	return dst
}
