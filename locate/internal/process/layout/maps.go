package layout

import (
	"fmt"
	"strconv"
	"strings"
)

// ParseMaps reads the text of /proc/PID/maps.
func ParseMaps(text string) (regions []Region, err error) {
	for line := range strings.Lines(text) {
		region, ok := parseRegion(strings.TrimSuffix(line, "\n"))
		if !ok {
			return nil, fmt.Errorf("line %d of the memory map is not understood: %q", len(regions)+1, line)
		}
		regions = append(regions, region)
	}
	return regions, nil
}

func parseRegion(line string) (region Region, ok bool) {
	fields := strings.SplitN(line+" ", " ", 6) // range, permissions, offset, device, inode, name
	if len(fields) < 6 || len(fields[1]) != 4 {
		return region, false
	}
	ok = true
	hex := func(text string) uint64 {
		value, err := strconv.ParseUint(text, 16, 64)
		ok = ok && err == nil
		return value
	}
	start, end, _ := strings.Cut(fields[0], "-")
	region.Start, region.End, region.Offset = hex(start), hex(end), hex(fields[2])
	region.Name, region.Shared = Name(strings.TrimSpace(fields[5])), fields[1][3] == 's'
	if fields[1][1] == 'w' {
		region.Protection |= Writable
	}
	if fields[1][2] == 'x' {
		region.Protection |= Executable
	}
	return region, ok && region.Start < region.End
}

// Name returns the name of a region, given what /proc calls it or its file.
func Name(inProc string) string {
	if inProc == "" {
		return Anonymous
	}
	return strings.TrimSuffix(inProc, " (deleted)")
}
