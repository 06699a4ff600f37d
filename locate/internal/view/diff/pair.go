package diff

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pinspot/pinspot/locate/internal/view/remark"
	"github.com/pinspot/pinspot/locate/report"
)

// sidesOf returns the loops of each function in order of source, and what ran outside them.
func sidesOf(r *report.Report) (byFunction map[string][]*Side, outside *Side) {
	type statement struct {
		function, file string
		line           int
		site           report.Site // where there is no line
	}
	statementOf := func(l *report.Loop) statement {
		if l.Line > 0 {
			return statement{function: l.Function, file: l.File, line: l.Line}
		}
		return statement{function: l.Function, site: l.Site()}
	}

	loops, counts := r.AllLoops()
	byFunction, outside = map[string][]*Side{}, &Side{Loop: report.Loop{Counts: counts}}
	measured := r.Measured()
	sides := map[statement]*Side{}
	for _, loop := range loops {
		side := sides[statementOf(loop)]
		if side == nil {
			side = &Side{Loop: *loop}
			sides[statementOf(loop)], byFunction[loop.Function] = side, append(byFunction[loop.Function], side)
			continue
		}
		side.Iterations.Add(loop.Iterations)
		for _, m := range measured {
			m.Of(&side.Counts).Add(*m.Of(&loop.Counts))
		}
	}
	for _, loop := range r.Loops {
		i := slices.IndexFunc(loop.Source, func(line report.SourceLine) bool { return line.Line == loop.Line })
		if side := sides[statementOf(&loop)]; side != nil && i >= 0 {
			side.text = strings.Join(strings.Fields(loop.Source[i].Text), " ")
		}
	}
	for _, f := range r.Findings {
		side := cmp.Or(sides[statementOf(&f.Loop)], outside)
		side.Findings = slices.Compact(slices.Sorted(slices.Values(append(side.Findings, f.Title()+remark.InBrackets(&f)))))
		if f.InnocentReading != "" {
			side.doubts = append(side.doubts, &f)
		}
	}
	for _, list := range byFunction {
		slices.SortStableFunc(list, func(a, b *Side) int {
			return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Address, b.Address))
		})
	}
	return byFunction, outside
}

// pair matches loops by function. An edit moves lines and addresses, so they count only in a tie.
func pair(before, after map[string][]*Side) (rows []Row) {
	renameStripped(before, after)
	names := slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after)))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		rows = append(rows, pairWithin(before[name], after[name])...)
	}
	return rows
}

// renameStripped takes the functions that are named only by address to be the same in order, if
// as many have loops in both reports.
func renameStripped(before, after map[string][]*Side) {
	nameless := func(functions map[string][]*Side) []string {
		names := slices.DeleteFunc(slices.Collect(maps.Keys(functions)), func(name string) bool { return !strings.HasPrefix(name, "sub_") })
		slices.SortFunc(names, func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) })
		return names
	}
	earlier, later := nameless(before), nameless(after)
	if len(earlier) != len(later) {
		return
	}
	moved := map[string][]*Side{}
	for i, name := range earlier {
		moved[later[i]] = before[name]
		delete(before, name)
	}
	maps.Copy(before, moved)
}

// pairWithin matches the loops of one function: in order if there are as many, and otherwise first
// by their text and then by their line.
func pairWithin(before, after []*Side) (rows []Row) {
	for _, key := range []func(*Side) string{
		func(s *Side) string { return s.text },
		func(s *Side) string {
			return s.File + ":" + strconv.Itoa(s.Line) + ":" + strconv.FormatUint(s.addressIfNoLine(), 16)
		},
	} {
		if len(before) == len(after) {
			break
		}
		waiting, matched := map[string][]*Side{}, map[*Side]bool{}
		for _, side := range before {
			waiting[key(side)] = append(waiting[key(side)], side)
		}
		for _, side := range after {
			if k := key(side); k != "" && len(waiting[k]) > 0 {
				rows, matched[side], matched[waiting[k][0]] = append(rows, Row{waiting[k][0], side}), true, true
				waiting[k] = waiting[k][1:]
			}
		}
		isMatched := func(s *Side) bool { return matched[s] }
		before, after = slices.DeleteFunc(before, isMatched), slices.DeleteFunc(after, isMatched)
	}
	if len(before) == len(after) {
		for i := range before {
			rows = append(rows, Row{before[i], after[i]})
		}
		return rows
	}
	for _, side := range before {
		rows = append(rows, Row{Before: side})
	}
	for _, side := range after {
		rows = append(rows, Row{After: side})
	}
	return rows
}

func (s *Side) addressIfNoLine() uint64 {
	if s.Line > 0 {
		return 0
	}
	return uint64(s.Address)
}
