package share

import (
	"math"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/setting"
)

// A Threshold is a setting, and the event for going past it. The traffic is read all the same.
type Threshold struct {
	Setting *setting.Setting
	Event   *app.Event
}

// IsPassed reports whether a value is too great.
func (t Threshold) IsPassed(s *app.Session, value int64) bool {
	return value > s.Settings.Of(t.Setting)
}

// Thresholds are those of one protocol. The arrays have writes for ToServer and reads for ToClient.
type Thresholds struct {
	PieceSize  [2]Threshold
	QueueSize  [2]Threshold // bytes of a file that came ahead of their turn
	QueueCount [2]Threshold // pieces that did
	Unanswered Threshold    // requests
}

// NewThresholds returns a protocol's, with Suricata's names and stock values.
func NewThresholds(protocol string) *Thresholds {
	const pieceSize, queueSize, queueCount, unanswered = 16 << 20, 64 << 20, 64, 1024
	threshold := func(key, event string, unit setting.Unit, stock, most int64) Threshold {
		key = "app-layer.protocols." + protocol + ".max-" + key
		return Threshold{&setting.Setting{Key: key, Unit: unit, Stock: stock, Most: most, ZeroIsMost: true}, &app.Event{Name: event}}
	}
	t := &Thresholds{Unanswered: threshold("tx", "too_many_transactions", setting.Count, unanswered, math.MaxInt32)}
	carriers := [2]string{app.ToServer: "request", app.ToClient: "response"}
	for dir, verb := range [2]string{app.ToServer: "write", app.ToClient: "read"} {
		t.PieceSize[dir] = threshold(verb+"-size", verb+"_"+carriers[dir]+"_too_large", setting.Bytes, pieceSize, math.MaxUint32)
		t.QueueSize[dir] = threshold(verb+"-queue-size", verb+"_queue_size_exceeded", setting.Bytes, queueSize, math.MaxUint32)
		t.QueueCount[dir] = threshold(verb+"-queue-cnt", verb+"_queue_cnt_exceeded", setting.Count, queueCount, limit.MaxEarlySegments)
	}
	return t
}

func (t *Thresholds) all() []Threshold {
	all := []Threshold{t.Unanswered}
	for _, dir := range app.Directions {
		all = append(all, t.PieceSize[dir], t.QueueSize[dir], t.QueueCount[dir])
	}
	return all
}

// Settings returns those of the thresholds, after the others that are given.
func (t *Thresholds) Settings(others ...*setting.Setting) []*setting.Setting {
	for _, threshold := range t.all() {
		others = append(others, threshold.Setting)
	}
	return others
}

// Events is like Settings.
func (t *Thresholds) Events(others ...*app.Event) []*app.Event {
	for _, threshold := range t.all() {
		others = append(others, threshold.Event)
	}
	return others
}

// Raise notes an event for both directions, as Suricata does. Neither may be finished.
func Raise(tx *app.Transaction, event *app.Event) {
	for _, dir := range app.Directions {
		tx.Raise(event, dir)
	}
}

// RaiseAlone notes an event that belongs to no transaction.
func RaiseAlone(s *app.Session, dir app.Direction, event *app.Event) {
	tx := s.BeginMessage(dir)
	tx.Raise(event, dir)
	s.Finish(tx, dir)
}
