package ids

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/pinspot/pinspot/ids/internal/engine"
	"github.com/pinspot/pinspot/ids/internal/eve"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

// A FileHook looks at whole files, with their encodings undone: the bodies and the parts of forms in HTTP, the
// parts of mail, and the files of FTP, TFTP, SMB and NFS. While there is one, connections of those protocols are followed to
// their end, and not just for their first MiB.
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
	Name string // as the protocol gave it; in HTTP from Content-Disposition, or else the path of the URL

	// Event has the time, the flow and, as Subject, any URL. It is the alert that would be raised, without Alert.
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
		record := *blank
		a.describeIn(&record)
		records = append(records, &record)
	}
	return records
}
