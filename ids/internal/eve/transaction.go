package eve

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/flow"
)

// addContext adds what is known of a transaction: its protocol's record, or else the names of its files.
func (r *Record) addContext(view *app.View, dir app.Direction) {
	if view.Tx.Frame != nil {
		return
	}
	r.TxID = new(view.Tx.ID)
	if protocol := view.Tx.Protocol; protocol.Record != nil {
		r.Context = Context{protocol.RecordType(), protocol.Record(view, dir)}
		return
	}
	for _, field := range view.Fields {
		if field.Buffer == app.FileName {
			r.Files = append(r.Files, File{Name: app.Text(field.Data)})
		}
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
