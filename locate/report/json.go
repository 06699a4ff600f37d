package report

import (
	"encoding/hex"
	"encoding/json"
	"io"
	"strconv"
)

// Figure is a count that an engine may not have measured. If not, it is absent from the JSON.
type Figure struct {
	Value    uint64 // 0 unless measured
	Measured bool   // the engine counted it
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

// String returns the number with its prefix.
func (h Hex) String() string { return "0x" + strconv.FormatUint(uint64(h), 16) }

// MarshalText writes the number in hexadecimal.
func (h Hex) MarshalText() ([]byte, error) { return []byte(h.String()), nil }

// UnmarshalText reads a number with its prefix.
func (h *Hex) UnmarshalText(text []byte) error {
	value, err := strconv.ParseUint(string(text), 0, 64)
	*h = Hex(value)
	return err
}

// Bytes is machine code, written in hexadecimal.
type Bytes []byte

// MarshalText writes two digits for each byte.
func (b Bytes) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, b), nil }

// UnmarshalText reads two digits for each byte.
func (b *Bytes) UnmarshalText(text []byte) (err error) {
	*b, err = hex.AppendDecode(nil, text)
	return err
}

// Write writes the report as one line of JSON.
func (r *Report) Write(w io.Writer) error { return json.NewEncoder(w).Encode(r) }
