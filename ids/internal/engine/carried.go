package engine

import (
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/detect"
	"github.com/pinspot/pinspot/ids/internal/eve"
	"github.com/pinspot/pinspot/ids/internal/filestore"
	"github.com/pinspot/pinspot/ids/internal/flow"
	"github.com/pinspot/pinspot/ids/internal/inspect"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/rule"
	"github.com/pinspot/pinspot/ids/internal/setting"
)

// A carriedFile is one that has ended, on its way to the folder and the log.
type carriedFile struct {
	record *eve.Record
	draft  *filestore.Draft // nil if it is not to be stored
	total  int64            // of the file that it is a range of
}

// fileNeeds returns what the options and some rules want of every file.
func (r *run) fileNeeds(program *detect.Program) app.FileNeeds {
	o := &r.options
	needs := app.FileNeeds{Summaries: o.LogFiles || o.Indicators != nil, Held: &r.heldFiles}
	if o.Indicators != nil {
		needs.Hashes = o.Indicators.Hashes()
	}
	if o.Settings.IsOn(setting.FileHashes) {
		needs.Hashes = app.Algorithms{true, true, true}
		needs.HashesParts = true
	}
	if o.FileFolder != nil && (o.StoresAll || program.Wanted.Has(app.FileToStore)) {
		needs.Folder = o.FileFolder
		needs.HashesParts = true
		r.fail(needs.Folder.Open())
	}
	needs.Summaries = needs.Summaries || program.Wanted.Has(app.FileToStore)
	needs.Hashes[app.SHA256] = needs.Hashes[app.SHA256] || needs.Folder != nil
	return needs.With(program.Wanted)
}

// A pick is a match of a rule that stores files.
type pick struct {
	rule *rule.Rule
	tx   uint64
	ways app.Ways
}

// notePick remembers a match until the files that it is about have ended.
func (w *worker) notePick(in *flow.Inspection, m *detect.Match) {
	if m.Rule.Stores.Scope() == rule.NoFile || m.View == nil {
		return
	}
	p := pick{m.Rule, m.View.Tx.ID, m.Rule.Stores.Ways()}
	if p.ways == 0 {
		p.ways = 1 << in.Direction
	}
	if p.rule.Stores.Scope() == rule.FilesOfFlow {
		p.tx = 0
	}
	if picks := w.picks[in.Flow.Serial]; !slices.Contains(picks, p) {
		w.picks[in.Flow.Serial] = append(picks, p)
	}
}

// reportFiles reports those of a direction when it is complete. While a rule may store them for what the other
// direction brings, it waits for that too.
func (w *worker) reportFiles(in *flow.Inspection, view *app.View) {
	waits := w.rules.program.Wanted.Has(app.FileToStore)
	for _, dir := range app.Directions {
		if waits && view.Last || !waits && view.Complete && dir == in.Direction {
			w.reportFilesIn(in, view, dir)
		}
	}
	if picks := w.picks[in.Flow.Serial]; view.Last && len(picks) > 0 {
		w.picks[in.Flow.Serial] = slices.DeleteFunc(picks, func(p pick) bool {
			return p.tx == view.Tx.ID && p.rule.Stores.Scope() != rule.FilesOfFlow
		})
	}
}

func (w *worker) reportFilesIn(in *flow.Inspection, view *app.View, dir app.Direction) {
	files := view.Tx.Files[dir]
	for i := range files {
		file := &files[i]
		sids := w.rulesThatStore(in, view.Tx, dir, file)
		draft := file.Draft
		if len(sids) == 0 && !w.options.StoresAll {
			draft.Discard()
			draft = nil
		}
		if len(sids) > 0 && draft == nil {
			w.homeless++
		}
		if draft == nil && !w.options.LogFiles {
			continue
		}
		record := eve.NewFileInfo(w.origin, in, view, dir, file)
		record.FileInfo.SIDs = sids
		if draft == nil {
			w.add(in, finding{record: record})
		} else {
			w.add(in, finding{carried: &carriedFile{record, draft, file.Total}})
		}
	}
}

func (w *worker) rulesThatStore(in *flow.Inspection, tx *app.Transaction, dir app.Direction, file *app.FileSummary) (sids []uint32) {
	for _, p := range w.picks[in.Flow.Serial] {
		scope := p.rule.Stores.Scope()
		isInScope := p.ways.Has(dir) && (scope == rule.FilesOfFlow || p.tx == tx.ID)
		if isInScope && (scope != rule.MatchingFile || len(tx.Files[dir]) == 1 || w.fits(p.rule, file)) {
			sids = append(sids, p.rule.SID)
		}
	}
	return sids
}

// fits tells which of a transaction's files a rule has matched.
func (w *worker) fits(r *rule.Rule, file *app.FileSummary) bool {
	if file.Draft == nil { // it is only counted
		return true
	}
	const workForEachByte = 100
	head := file.Draft.Head(w.options.Settings.Int(setting.FileLimit))
	budget := workForEachByte * limit.Work(len(head)+len(file.Name)+len(r.Text))
	inspector := inspect.Inspector{Hits: new(limit.Hits), MaxRetries: limit.MaxRuleSteps, Work: budget}
	return !slices.ContainsFunc(r.Sections, func(section rule.Section) bool {
		fails := section.Buffer.IsOfFiles() && !inspector.Run(&section, file.ValueOf(section.Buffer, head))
		return fails && inspector.Work >= 0 // in doubt, it is stored
	})
}
