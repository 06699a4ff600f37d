package detect

import (
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/rule"
)

// directionOf returns the one whose fields a section inspects.
func (d *Detector) directionOf(section *rule.Section) app.Direction {
	switch section.Way {
	case app.Requests:
		return app.ToServer
	case app.Replies:
		return app.ToClient
	}
	return d.subject.Direction
}

func (d *Detector) inspectTransaction(e *entry, section *rule.Section, view *app.View) verdict {
	d.inspector.Work -= fieldCost * limit.Work(len(view.Fields))
	switch {
	case e.Frame != nil:
		return d.inspectFrame(section, view)
	case section.Pick != rule.Pick{}:
		return d.inspectPicked(section, view)
	case e.defers && section.Buffer.Repeats:
		return d.inspectEach(section, view)
	}
	return d.inspectFields(section, view)
}

func (d *Detector) inspectFields(section *rule.Section, view *app.View) verdict {
	result, dir := verdict{stage: AtBuffer, option: section.Option}, d.directionOf(section)
	for i := 0; i < len(view.Fields) && d.inspector.Work >= 0; i++ {
		field := &view.Fields[i]
		if field.Buffer != section.Buffer || field.Direction != dir || d.hides(field) {
			continue
		}
		if len(section.Steps) == 0 {
			return verdict{stage: AtSteps, option: section.Option + 1, final: true}
		}
		result = d.inspectField(section, field)
		if result.stage == Matched {
			return result
		}
		result.final = !section.Buffer.Repeats && !field.Cut
	}
	if result.stage == AtBuffer && section.IfAbsent && view.Complete && !view.Cut && d.inspector.Work >= 0 {
		return verdict{stage: Matched}
	}
	return result
}

// inspectEach gathers every value that passes, since it is not known here which of them a set will have. The rule
// gets one chance in a transaction, so it waits until all are there.
func (d *Detector) inspectEach(section *rule.Section, view *app.View) verdict {
	if !view.Complete {
		return verdict{stage: AtBuffer, option: section.Option}
	}
	gathered := len(d.lookups)
	result, dir := d.inspectFields(section, view), d.directionOf(section)
	if result.stage != Matched || len(d.lookups) == gathered {
		return result
	}
	d.lookups = d.lookups[:gathered]
	for i := range view.Fields {
		if field := &view.Fields[i]; field.Buffer == section.Buffer && field.Direction == dir {
			d.inspectField(section, field)
		}
	}
	if len(d.lookups) == gathered { // for want of work
		return verdict{stage: AtSteps, option: section.Option}
	}
	return result
}

func (d *Detector) inspectField(section *rule.Section, field *app.Field) verdict {
	data := field.Data
	if data == nil {
		data = []byte{}
	}
	d.inspector.LittleEndian = field.LittleEndian
	wasInspected := field.Seen > 0 && d.inspector.Run(section, data[:field.Seen])
	if wasInspected || field.Cut && section.NeedsAll() {
		return verdict{stage: AtSteps, option: section.Steps[0].Option}
	}
	return d.inspect(section, data, section.Buffer.Name, 0)
}

// inspectPicked tries all values of a list, or the one at an index. Only one that counts from the start is known
// before the list has ended.
func (d *Detector) inspectPicked(section *rule.Section, view *app.View) verdict {
	result, pick := verdict{stage: AtBuffer, option: section.Option}, section.Pick
	if !view.Complete && (pick.All || pick.Place < 0) {
		return result
	}
	d.values = slices.AppendSeq(d.values[:0], view.Fields.All(section.Buffer, d.directionOf(section)))
	for _, value := range pick.Among(d.values) {
		result = d.inspect(section, value, section.Buffer.Name, 0)
		if result.stage != Matched {
			break
		}
	}
	return result
}

// inspectFrame tries each piece of a frame. What counts from the frame's start can only be in the first.
func (d *Detector) inspectFrame(section *rule.Section, view *app.View) verdict {
	result := verdict{stage: AtBuffer, option: section.Option}
	for i, piece := range view.Fields {
		isStart := i == 0 && !view.Tx.Cutout.IsRest
		if !isStart && !isFloating(section) || d.inspector.Work < 0 {
			break
		}
		result = d.inspectField(section, &app.Field{Data: piece.Data[piece.Seen:], Cut: piece.Cut})
		if result.stage != Matched && piece.Seen > 0 { // a match across the cut
			result = d.inspectField(section, &piece)
		}
		if result.stage == Matched {
			break
		}
	}
	return result
}

// inspectRequest is the first half of a rule with =>. Such a rule is called up by the request, whose body may be gone
// when the reply comes, so a match is remembered. The reply is tried in its own views, unless those are over.
func (d *Detector) inspectRequest(e *entry, view *app.View) verdict {
	s, id := &d.subject, idOf(e.Rule)
	if !s.fitsEndpoints(e.Rule, &s.Flow.Tuple) {
		return verdict{stage: AtEndpoints, final: true}
	}
	asked := &view.Tx.Halfway[app.ToServer]
	v := d.inspectSections(e, view, func(section *rule.Section) bool { return section.Way == app.Requests })
	switch {
	case slices.Contains(*asked, id):
	case s.Direction == app.ToClient:
		return verdict{stage: AtProtocol, final: true}
	case v.stage != Matched:
		return v
	default:
		*asked = append(*asked, id)
		view.Tx.Waiting[app.ToClient] = append(view.Tx.Waiting[app.ToClient], id)
	}
	if s.Direction == app.ToServer && !view.Last {
		return verdict{stage: AtProtocol}
	}
	return verdict{stage: Matched}
}

// contextOf returns the transaction that an inspection's stream was in, if there is no doubt of that.
func contextOf(views []app.View) (context *app.View) {
	for i := range views {
		switch {
		case views[i].Tx.Frame != nil:
		case context != nil:
			return nil
		default:
			context = &views[i]
		}
	}
	return context
}
