// Package saved reads stored reports, and joins those of a sweep.
package saved

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/pinspot/pinspot/internal/textfile"
	"github.com/pinspot/pinspot/locate/report"
)

// The limits of a saved report are far above what any engine writes.
const (
	maxSize  = 256 << 20
	maxDepth = 1000
)

// Read reads a report that Report.Write wrote, in this release or an earlier one. It merges those of a
// static sweep, which has one for each file.
func Read(r io.Reader) (*report.Report, error) {
	limited := &io.LimitedReader{R: textfile.NewReader(r), N: maxSize}
	decoder := json.NewDecoder(limited)
	var reports []*report.Report
	for len(reports) == 0 || decoder.More() {
		at := decoder.InputOffset()
		next, err := decode(decoder)
		switch {
		case limited.N == 0:
			return nil, fmt.Errorf("the report is larger than %d MiB", maxSize>>20)
		case len(reports) > 0 && (reports[0].Engine != report.EngineStatic || err == nil && next.Engine != report.EngineStatic):
			return nil, fmt.Errorf("more follows the report, at byte %d: give one report at a time", at)
		case err != nil && len(reports) > 0:
			return nil, fmt.Errorf("after byte %d: %w", at, err)
		case err != nil:
			return nil, err
		}
		reports = append(reports, next)
	}
	return Merge(reports), nil
}

func decode(decoder *json.Decoder) (*report.Report, error) {
	var r report.Report
	err := decoder.Decode(&r)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		err = fmt.Errorf("at byte %d: %w", syntax.Offset, err)
	}
	switch {
	case r.Schema > report.Schema:
		return nil, fmt.Errorf("the report has schema %d, and this release reads up to %d: upgrade pinspot", r.Schema, report.Schema)
	case errors.Is(err, io.EOF):
		err = errors.New("it is empty")
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = errors.New("it is cut short")
	case err != nil:
	case r.Schema < 1 || r.Verdict == "":
		err = errors.New("it has no schema or no verdict")
	case r.Tree != nil:
		err = checkTree(r.Tree, 1, len(r.Findings))
	}
	if err != nil {
		return nil, fmt.Errorf("not a pinspot report: %w", err)
	}
	return &r, nil
}

// checkTree makes sure of what the views take for granted.
func checkTree(n *report.Node, depth, findings int) error {
	switch {
	case n == nil:
		return errors.New("its tree has a null node")
	case depth > maxDepth:
		return fmt.Errorf("its tree is more than %d levels deep", maxDepth)
	}
	for _, index := range n.Findings {
		if index < 0 || index >= findings {
			return fmt.Errorf("the node %s names finding %d, which is not there", n.Name, index)
		}
	}
	for _, child := range n.Children {
		if err := checkTree(child, depth+1, findings); err != nil {
			return err
		}
	}
	return nil
}
