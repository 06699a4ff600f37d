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

// A place is an offset in a file of a size. The size is 0 if it is not known.
type place struct{ offset, size int64 }

// joinRange lets rules see across the cut, if a range starts where the body before it ended.
func (m *side) joinRange(info *app.FileInfo) {
	if info.Range == (app.Range{}) {
		return
	}
	start := place{int64(info.Range.Low), info.Total}
	if start.offset > 0 && start == m.tailEnd {
		info.Before = m.tx.Keep(m.tail[:m.tailSize])
	}
	m.next = place{int64(info.Range.High) + 1, info.Total}
}

// isPartOfFile reports whether the Content-Range header of a partial response leaves out some of the file.
func isPartOfFile(value []byte) bool {
	r, _ := parseRange(value)
	return r.Start == nil || r.Size == nil || *r.End-*r.Start+1 != *r.Size
}
