package eve

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/flow"
)

// addContext adds what is known of a transaction: its number and its protocol's record.
func (r *Record) addContext(view *app.View, dir app.Direction) {
	if view.Tx.Frame != nil {
		return
	}
	r.TxID = new(view.Tx.ID)
	if protocol := view.Tx.Protocol; protocol.Record != nil {
		r.Context = Context{protocol.RecordType(), protocol.Record(view, dir)}
	}
}

// NewTransaction returns the record of a transaction that is over, or nil if there is nothing to say of it.
func NewTransaction(origin Origin, in *flow.Inspection, tx *app.Finished) *Record {
	if len(tx.Fields) == 0 {
		return nil
	}
	t := in.Flow.Tuple
	if tx.Tx.OneWay && tx.Direction == app.ToClient {
		t = t.Reversed()
	}
	r := describe(tx.Tx.Protocol.RecordType(), origin, in, t)
	r.AppProtocol = ""
	r.addContext(&tx.View, tx.Direction)
	if r.Context.Record == nil {
		return nil
	}
	return r
}

// addProgress tells an alert how far its transaction had come.
func (r *Record) addProgress(view *app.View, dir app.Direction) {
	if view.Tx.Frame != nil {
		return
	}
	protocol := view.Tx.Protocol
	r.RequestState = protocol.StatesOf(app.ToServer)[view.StateIn(app.ToServer)]
	r.ReplyState = protocol.StatesOf(app.ToClient)[view.StateIn(app.ToClient)]
	r.Files = filesIn(view, dir)
}
