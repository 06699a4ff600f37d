package engine

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/flow"
)

// reportIndicators looks up what is new in an inspection: the two ends of a flow, and the values of transactions.
func (w *worker) reportIndicators(in *flow.Inspection) {
	if in.Flow != nil && in.Flow.Marks.Passed {
		return
	}
	if p := in.Packet; p != nil && in.First && in.Counts[in.Direction.Other()].Packets == 0 && !p.Fragment {
		w.indicators.Reset()
		w.indicators.Endpoint(p.Src.Addr(), p.SrcPort)
		reported := w.reportHits(in, nil, "ip.src", 0)
		w.indicators.Endpoint(p.Dst.Addr(), p.DstPort)
		w.reportHits(in, nil, "ip.dst", reported)
	}
	for i := range in.Views {
		w.lookUpView(in, &in.Views[i])
	}
}

func (w *worker) lookUpView(in *flow.Inspection, view *app.View) {
	w.indicators.Reset()
	reported := 0
	host, isHostFresh := hostOf(view, in.Direction)
	for i := range view.Fields {
		field := &view.Fields[i]
		isDue := i >= view.Fresh || isHostFresh && field.Buffer.Holds == app.Resource // a path may come before its host
		if field.Buffer.Holds != 0 && field.Direction == in.Direction && isDue {
			w.indicators.Value(field.Buffer.Holds, field.Data, host)
			reported = w.reportHits(in, view, field.Buffer.Name, reported)
		}
	}
	if !view.Complete {
		return
	}
	for i := range view.Files {
		w.indicators.File(&view.Files[i])
		reported = w.reportHits(in, view, "file", reported)
	}
}

func hostOf(view *app.View, dir app.Direction) (host []byte, isFresh bool) {
	for i := range view.Fields {
		if field := &view.Fields[i]; field.Buffer.Holds == app.HostName && field.Direction == dir {
			return field.Data, i >= view.Fresh
		}
	}
	return nil, false
}

// reportHits raises the hits after so many, and returns how many there are now.
func (w *worker) reportHits(in *flow.Inspection, view *app.View, buffer string, reported int) int {
	hits := w.indicators.Hits
	for i := reported; i < len(hits); i++ {
		w.add(in, finding{record: w.alerts.OfIndicator(w.origin, in, view, &hits[i], buffer)})
		if in.Flow != nil {
			in.Flow.Marks.Alerted, in.Flow.Marks.Reported = true, true
		}
	}
	return len(hits)
}

// observedBuffers returns those with values that feeds may list.
func observedBuffers(table *app.Table) (buffers []*app.Buffer) {
	for _, buffer := range table.Buffers {
		if buffer.Holds != 0 {
			buffers = append(buffers, buffer)
		}
	}
	return buffers
}
