// Package stacks writes a report's tree for other profile viewers, with loops as frames: in the
// format of pprof, and folded as flame graph tools read it.
package stacks

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/pinspot/pinspot/internal/safetext"
	"github.com/pinspot/pinspot/locate/report"
)

// WriteFolded writes a line for each stack that has a count. Without a metric, findings are counted.
func WriteFolded(w io.Writer, r *report.Report, metric *report.Metric) error {
	out := bufio.NewWriter(w)
	var frames []string
	r.Walk(func(path []*report.Node) {
		node := path[len(path)-1]
		frames = append(frames[:len(path)-1], strings.ReplaceAll(safetext.String(node.Frame()), ";", ","))
		count := uint64(len(node.Findings))
		if metric != nil {
			count = node.Own(*metric)
		}
		if count > 0 {
			fmt.Fprintln(out, strings.Join(frames, ";"), count)
		}
	})
	return out.Flush()
}
