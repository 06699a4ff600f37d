package eve

import (
	"cmp"
	"fmt"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/detect"
	"github.com/pinspot/pinspot/ids/internal/flow"
	"github.com/pinspot/pinspot/ids/internal/watchlist"
	"github.com/pinspot/pinspot/internal/safetext"
)

// firstIndicatorSID is followed by one for each watchlist.Sort.
const firstIndicatorSID = 9_300_001

// OfIndicator returns the alert for an indicator that was seen in a buffer. The view may be nil.
func (a *Alerts) OfIndicator(origin Origin, in *flow.Inspection, view *app.View, hit *watchlist.Hit, buffer string) *Record {
	const sure, doubtful, mostExcerpt = 1, 3, 256
	r := NewBlankAlert(origin, in, view)
	indicator, label := safetext.String(hit.Indicator), safetext.String(hit.Label)
	metadata := map[string][]string{"indicator": {indicator}, "feed": {safetext.String(hit.Feed)}}
	r.Alert = &Alert{
		Action: Allowed, GID: 1, SID: firstIndicatorSID + uint32(hit.Sort), Rev: 1, Category: "Listed indicator of compromise", Severity: sure,
		Signature: fmt.Sprintf("Listed %s %s: %s", hit.Sort, indicator, cmp.Or(label, metadata["feed"][0])),
	}
	if label != "" {
		metadata["label"] = []string{label}
	}
	if hit.Doubt != "" {
		metadata["doubt"] = []string{hit.Doubt}
		r.Alert.Severity = doubtful
	}
	r.Alert.Metadata = NewMetadata(metadata)
	excerpt := hit.Seen[:min(len(hit.Seen), mostExcerpt)]
	r.setMatch(newMatch(buffer, int64(hit.Start), hit.End-hit.Start, excerpt, min(hit.Start, len(excerpt))), a.Details.HidesMatch)
	a.Details.evidenceOf(in, new(detect.Location)).addTo(r)
	return r
}
