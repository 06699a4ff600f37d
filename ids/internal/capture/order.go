package capture

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/pinspot/pinspot/internal/input"
)

// sortByTime puts files in the order of their first packets. Where those are equal, the shorter name is first,
// since tcpdump -C numbers its files without padding.
func sortByTime(ctx context.Context, files []input.File) {
	if len(files) < 2 {
		return
	}
	const peekSize = 4 << 10
	peek := &Batch{Size: peekSize}
	starts := make(map[string]int64, len(files))
	for _, file := range files {
		starts[file.Name] = firstStamp(ctx, file, peek)
	}
	slices.SortStableFunc(files, func(a, b input.File) int {
		if starts[a.Name] == noStamp && starts[b.Name] == noStamp {
			return 0
		}
		return cmp.Or(cmp.Compare(starts[a.Name], starts[b.Name]), cmp.Compare(len(a.Name), len(b.Name)))
	})
}

const noStamp = math.MaxInt64

// firstStamp leaves it to the real reading to report why a file has none.
func firstStamp(ctx context.Context, file input.File, b *Batch) int64 {
	content, err := file.Open()
	if err != nil {
		return noStamp
	}
	defer content.Close() //nolint:errcheck // it was only read
	reader := NewReader(ctx, "", content)
	defer reader.Interrupt()
	for b.Serial = 0; err == nil && ctx.Err() == nil; b.Serial++ {
		err = reader.Fill(b)
		if len(b.Frames) > 0 {
			return b.Frames[0].Time
		}
	}
	return noStamp
}
