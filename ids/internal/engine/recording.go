package engine

import (
	"fmt"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/alertpcap"
	"github.com/pinspot/pinspot/ids/internal/eve"
	"github.com/pinspot/pinspot/ids/internal/flow"
	"github.com/pinspot/pinspot/ids/internal/setting"
)

// startRecording is for a run that writes the flows that alerted.
func (r *run) startRecording() (err error) {
	switch out := r.options.AlertCapture; {
	case out == nil:
	case r.isLive():
		r.recorder = alertpcap.ForLive(out, r.options.Settings.Int(setting.LivePast))
	default:
		r.recorder, err = alertpcap.ForCapture(out)
	}
	return recordingError(err)
}

func recordingError(err error) error {
	if err != nil {
		return fmt.Errorf("cannot record the flows that alert: %w", err)
	}
	return nil
}

// notePlace tells the merger which flow a packet proved to be in.
func (w *worker) notePlace(in *flow.Inspection) {
	if index, isThere := slices.BinarySearch(w.batch.serials, in.Order.Serial); isThere && in.Packet != nil {
		w.batch.places[index] = eve.PlaceOf(in)
	}
}

// record gives the recorder a batch that all workers are done with.
func (m *merger) record(b *batch) {
	if m.recorder == nil {
		return
	}
	m.delivery.Lock()
	defer m.delivery.Unlock()
	m.fail(recordingError(m.recorder.Add(b.packets, b.places)))
}

func (m *merger) recordEnd(flow uint64) {
	if m.recorder == nil {
		return
	}
	m.delivery.Lock()
	defer m.delivery.Unlock()
	m.recorder.End(flow)
}

func (r *run) endRecording() {
	if r.recorder == nil {
		return
	}
	shortened, err := r.recorder.Close()
	r.count(&Counts{Shortened: shortened})
	r.fail(recordingError(err))
}

// makeRoomForPlaces readies a batch that has been decoded.
func (b *batch) makeRoomForPlaces() {
	b.places = slices.Grow(b.places[:0], len(b.packets))[:len(b.packets)]
	clear(b.places)
}
