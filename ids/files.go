package ids

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/pinspot/pinspot/ids/internal/engine"
	"github.com/pinspot/pinspot/ids/internal/eve"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/internal/safetext"
)

// A FileHook looks at whole files that HTTP carries: responses, request bodies and the parts of forms,
// with chunking and compression undone. While there is one, HTTP connections are followed to their end,
// and not just for their first MiB.
//
// Both functions are called from several goroutines at once.
type FileHook struct {
	// Wants is shown the first 64 bytes of each file, or all of a shorter one. It is on the path of the
	// packets, so it must be quick.
	Wants func(head []byte) bool

	// MaxSize is the size of the largest file, up to 128 MiB; 0 means 32 MiB. Larger ones are counted.
	MaxSize int

	// Inspect runs beside the packets, and what it returns is raised. Those alerts come when they are
	// ready, so their place among the other events varies. A run ends only when all calls have returned.
	Inspect func(ctx context.Context, file *File) []Alert
}

// A File is a whole file from the wire.
type File struct {
	Data []byte
	Name string // from Content-Disposition, or else the path of the URL

	// Event has the time, the flow and, as Subject, the URL. It is the alert that would be raised, without Alert.
	Event *Event
}

func (h *FileHook) forEngine() (*engine.FileHook, error) {
	const defaultSize, maxSize = 32 << 20, limit.MaxFileMemory / 2
	switch {
	case h == nil:
		return nil, nil
	case h.Wants == nil || h.Inspect == nil:
		return nil, errors.New("a file hook needs both Wants and Inspect")
	case h.MaxSize < 0 || h.MaxSize > maxSize:
		return nil, fmt.Errorf("a file hook takes files of up to %d MiB", maxSize>>20)
	}
	return &engine.FileHook{Wants: h.Wants, MaxSize: cmp.Or(h.MaxSize, defaultSize), Inspect: h.inspect}, nil
}

func (h *FileHook) inspect(ctx context.Context, data []byte, blank *eve.Record) (records []*eve.Record) {
	shown := *blank
	for _, a := range h.Inspect(ctx, &File{Data: data, Name: blank.Files[0].Name, Event: newEvent(&shown)}) {
		const defaultPriority = 3
		record := *blank
		record.Alert = &eve.Alert{
			Action: eve.Allowed, GID: cmp.Or(a.GID, 1), SID: a.SID, Rev: a.Rev, Signature: safetext.String(a.Message),
			Category: safetext.String(a.Category), Severity: cmp.Or(a.Priority, defaultPriority),
		}
		metadata := map[string][]string{}
		for key, values := range a.Metadata {
			for _, value := range values {
				metadata[key] = append(metadata[key], safetext.String(value))
			}
		}
		if record.Alert.Metadata = eve.NewMetadata(metadata); a.Buffer != "" {
			record.Match = &eve.Match{Buffer: a.Buffer, Offset: a.Offset, Length: a.Length, Excerpt: safetext.String(a.Excerpt)}
		}
		records = append(records, &record)
	}
	return records
}
