package detect

import (
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/rule"
)

// acceptEachFile accepts a rule that has matched a transaction once for each file of a mail or a form that it
// matches alone, or else once.
func (d *Detector) acceptEachFile(index int32, view *app.View) {
	parts := 0
	if slices.ContainsFunc(d.program.rules[index].Sections, func(s rule.Section) bool { return s.Buffer.IsOfFiles() }) {
		for i := range view.Fields {
			parts = max(parts, int(view.Fields[i].Part))
		}
	}
	d.accept(index, view)
	if parts < 2 {
		return
	}
	isFirst := true // which is the one that has been accepted
	for part := range parts {
		d.part = uint8(part + 1)
		if d.try(index, view, 0).stage != Matched {
			continue
		}
		if !isFirst {
			d.accept(index, view)
		}
		isFirst = false
	}
	d.part = 0
}

// hides reports whether a field is of another file than the one in hand.
func (d *Detector) hides(field *app.Field) bool {
	return d.part != 0 && field.Part != 0 && field.Part != d.part
}
