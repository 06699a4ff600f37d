package flow

import (
	"time"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// rateFraction is the part of an elephant's bytes that a flow may send before its rate is followed. They count as sent
// at its start.
const rateFraction = 64

// A reading is how many bytes a side had sent when a second began.
type reading struct {
	second int64
	bytes  uint64
}

// weigh makes a side an elephant once it has sent enough within the interval. It stays one.
func (t *Tracker) weigh(f *Flow, dir app.Direction, latest int32) {
	if f.elephant[dir] {
		return
	}
	now, sent := f.last/int64(time.Second), f.counts[dir].Bytes
	readings := f.rarities().readings[dir]
	if readings == nil {
		readings = append(readings, reading{second: f.Start / int64(time.Second)})
	}
	if readings[len(readings)-1].second < now {
		readings = append(readings, reading{now, sent - uint64(latest)})
	}
	for readings[0].second <= now-t.elephantSeconds {
		readings = readings[1:]
	}
	f.rare.readings[dir] = readings
	f.elephant[dir] = sent-readings[0].bytes >= t.elephantBytes
}
