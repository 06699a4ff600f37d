package http

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// A contentRange is the header of that name. A number that it leaves open is nil.
type contentRange struct {
	Raw   string `json:"raw"`
	Start *int64 `json:"start,omitempty"`
	End   *int64 `json:"end,omitempty"`
	Size  *int64 `json:"size,omitempty"`
}

// parseRange reads "bytes 0-9/20", where a star may stand for either half. It leaves Raw empty.
func parseRange(value []byte) (r contentRange, ok bool) {
	_, numbers := firstWord(value)
	span, size, _ := bytes.Cut(numbers, []byte("/"))
	start, end, _ := bytes.Cut(span, []byte("-"))
	r = contentRange{Start: numberOrNil(start), End: numberOrNil(end), Size: numberOrNil(size)}
	hasSpan := r.Start != nil && r.End != nil
	if hasSpan && (r.Size != nil || string(size) == "*") || string(span) == "*" && r.Size != nil {
		return r, true
	}
	return contentRange{}, false
}

func numberOrNil(text []byte) *int64 {
	if n, ok := leadingNumber(text, 10); ok {
		return &n
	}
	return nil
}

// setRange says which part of its file a body is, and reports whether the header makes sense.
func setRange(info *app.FileInfo, value []byte) (isValid bool) {
	r, ok := parseRange(value)
	switch {
	case r.Start == nil:
		return ok
	case *r.Start > *r.End || r.Size != nil && *r.End >= *r.Size:
		return false
	case r.Size != nil && *r.End-*r.Start+1 == *r.Size:
		return true // it is all of the file
	case r.Size != nil:
		info.Total = *r.Size
	}
	info.Range = app.Range{Low: uint64(*r.Start), High: uint64(*r.End)}
	return true
}

// isPartOfFile reports whether the Content-Range header of a partial response leaves out some of the file.
func isPartOfFile(value []byte) bool {
	r, _ := parseRange(value)
	return r.Start == nil || r.Size == nil || *r.End-*r.Start+1 != *r.Size
}
