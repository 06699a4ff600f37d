package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
)

// Figure is a count that an engine may not have measured. If not, it is absent from the JSON.
type Figure struct {
	Value    uint64
	Measured bool
}

// MarshalJSON writes the value.
func (f Figure) MarshalJSON() ([]byte, error) { return strconv.AppendUint(nil, f.Value, 10), nil }

// UnmarshalJSON reads a value.
func (f *Figure) UnmarshalJSON(data []byte) error {
	f.Measured = string(data) != "null"
	return json.Unmarshal(data, &f.Value)
}

// Hex is an address or offset, written as a string such as "0x1249".
type Hex uint64

func (h Hex) String() string { return "0x" + strconv.FormatUint(uint64(h), 16) }

// MarshalText writes the number in hexadecimal.
func (h Hex) MarshalText() ([]byte, error) { return []byte(h.String()), nil }

// UnmarshalText reads a number with its prefix.
func (h *Hex) UnmarshalText(text []byte) error {
	value, err := strconv.ParseUint(string(text), 0, 64)
	*h = Hex(value)
	return err
}

// Write writes the report as one line of JSON.
func (r *Report) Write(w io.Writer) error { return json.NewEncoder(w).Encode(r) }

// Read reads a report that Write wrote, in this release or an earlier one.
func Read(r io.Reader) (*Report, error) {
	var report Report
	decoder := json.NewDecoder(r)
	err := decoder.Decode(&report)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		err = fmt.Errorf("at byte %d: %w", syntax.Offset, err)
	}
	switch {
	case report.Schema > Schema:
		return nil, fmt.Errorf("the report has schema %d, and this release reads up to %d: upgrade pinspot", report.Schema, Schema)
	case errors.Is(err, io.EOF):
		return nil, errors.New("not a pinspot report: it is empty")
	case err != nil:
		return nil, fmt.Errorf("not a pinspot report: %w", err)
	case report.Schema < 1 || report.Verdict == "":
		return nil, errors.New("not a pinspot report: it has no schema or no verdict")
	case report.Tree != nil && !report.Tree.isWhole():
		return nil, errors.New("not a pinspot report: its tree has a null node")
	case decoder.More():
		return nil, fmt.Errorf("more follows the report, at byte %d: give one report at a time", decoder.InputOffset())
	}
	return &report, nil
}

func (n *Node) isWhole() bool {
	return n != nil && !slices.ContainsFunc(n.Children, func(child *Node) bool { return !child.isWhole() })
}
