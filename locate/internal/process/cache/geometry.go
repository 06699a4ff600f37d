package cache

import (
	"errors"
	"fmt"
	"io/fs"
	"math/bits"
	"path"
	"strconv"
	"strings"

	"github.com/pinspot/pinspot/locate/internal/profile"
)

// LineSize is the size of a cache line in bytes, on every x86-64 processor.
const LineSize = 64

const (
	maxSize = 4 << 30
	maxWays = 64
	minSets = 16 // so that no access comes round to the set in which it began
)

// Geometry is the levels of a data cache, the first level first.
type Geometry []profile.Level

// Typical stands in where the machine does not describe its own cache.
var Typical = Geometry{{Size: 32 << 10, Ways: 8}, {Size: 1 << 20, Ways: 16}, {Size: 32 << 20, Ways: 16}}

// ParseGeometry reads two or three levels, such as "32K:8,1M:16,32M:16".
func ParseGeometry(text string) (Geometry, error) {
	var g Geometry
	for field := range strings.SplitSeq(text, ",") {
		size, ways, _ := strings.Cut(field, ":")
		level, err := parseLevel(size, ways)
		if err != nil {
			return nil, fmt.Errorf("level %d is %q: want SIZE:WAYS, as in 32K:8,1M:16,32M:16", len(g)+1, field)
		}
		g = append(g, level)
	}
	return g, g.check()
}

func parseLevel(size, ways string) (profile.Level, error) {
	size = strings.TrimSuffix(strings.TrimSuffix(strings.ToUpper(strings.TrimSpace(size)), "B"), "I")
	shift := 0
	for i, unit := range []string{"K", "M", "G"} {
		if number, ok := strings.CutSuffix(size, unit); ok && shift == 0 {
			size, shift = strings.TrimSpace(number), 10*(i+1)
		}
	}
	amount, sizeErr := strconv.ParseFloat(size, 64)
	count, waysErr := strconv.Atoi(strings.TrimSpace(ways))
	if !(amount > 0) {
		sizeErr = strconv.ErrRange
	}
	return profile.Level{Size: uint64(min(amount*float64(int(1)<<shift), 2*maxSize)), Ways: count}, errors.Join(sizeErr, waysErr)
}

func (g Geometry) check() error {
	if len(g) < 2 || len(g) > 3 {
		return fmt.Errorf("want two or three levels, not %d", len(g))
	}
	for i, level := range g {
		switch {
		case level.Ways < 1 || level.Ways > maxWays:
			return fmt.Errorf("level %d has %d ways: want 1 to %d", i+1, level.Ways, maxWays)
		case level.Size > maxSize:
			return fmt.Errorf("level %d is larger than 4G", i+1)
		case level.Size == 0 || level.Size%uint64(level.Ways*LineSize) != 0:
			return fmt.Errorf("level %d: %d bytes do not divide into %d ways of %d-byte lines", i+1, level.Size, level.Ways, LineSize)
		case i == 0 && (level.Size > maxFirstLines*LineSize || sets(level) > guessCount):
			return errors.New("level 1 is too large: want at most 4M, in at most 8,192 sets")
		case i == 0 && (bits.OnesCount64(sets(level)) != 1 || sets(level) < minSets):
			return fmt.Errorf("level 1 has %d sets: want a power of two, %d or more", sets(level), minSets)
		}
	}
	return nil
}

func sets(level profile.Level) uint64 { return level.Size / uint64(level.Ways*LineSize) }

// FirstSets returns the number of sets in the first level, a power of two.
func (g Geometry) FirstSets() uint64 { return sets(g[0]) }

// CollisionLevel returns the outermost level, from 1, in which lines share a set if their distances
// are multiples of stride. It is at least 1.
func (g Geometry) CollisionLevel(stride uint64) int {
	outermost := 1
	for i, level := range g {
		if stride%(sets(level)*LineSize) == 0 {
			outermost = i + 1
		}
	}
	return outermost
}

// ReadGeometry reads a folder such as /sys/devices/system/cpu/cpu0/cache.
func ReadGeometry(folder fs.FS) (Geometry, error) {
	var g Geometry
	caches, _ := fs.Glob(folder, "index*") // the pattern is sound
	for _, cache := range caches {
		read := func(name string) string {
			text, _ := fs.ReadFile(folder, path.Join(cache, name)) // an empty field does not parse
			return strings.TrimSpace(string(text))
		}
		if read("type") == "Instruction" || len(g) == 3 {
			continue
		}
		level, err := parseLevel(read("size"), read("ways_of_associativity"))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", cache, err)
		}
		g = append(g, level)
	}
	return g, g.check()
}
