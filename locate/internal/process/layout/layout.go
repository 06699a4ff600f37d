// Package layout keeps track of what a traced process has mapped, and names its addresses.
package layout

import (
	"slices"
	"sort"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
)

// The names of regions that no file backs.
const (
	Anonymous = "[anon]"
	Heap      = "[heap]"
	Stack     = "[stack]"
)

// Protection is what a region allows, valued as for mmap.
type Protection uint8

// The protections that matter here.
const (
	Writable   Protection = 2
	Executable Protection = 4
)

// Region is one mapping.
type Region struct {
	object.Range
	Name       string // a file's path, or a name in brackets
	Offset     uint64 // of Start, in the file or in the region as first mapped
	Protection Protection
	Shared     bool
}

// IsFile reports whether a file backs the region.
func (r *Region) IsFile() bool { return r.Name != "" && r.Name[0] == '/' }

// isShared takes a page of a file that is never written for the page cache's own.
func (r *Region) isShared() bool { return r.Shared || r.IsFile() && r.Protection&Writable == 0 }

// Image is an ELF file as loaded.
type Image struct {
	object.Range
	Program *controlflow.Program
	Bias    uint64 // from the file's addresses to the process's
}

// Layout is an address space at one moment. It never changes, so the reader of a trace can lag
// behind the process. The zero value is empty.
type Layout struct {
	regions []*Region // in order
	images  []*Image
}

// RegionAt returns the region that holds addr, or that last did, or nil.
func (l *Layout) RegionAt(addr uint64) *Region {
	if i := l.firstEndingAfter(addr); i < len(l.regions) && l.regions[i].Contains(addr) {
		return l.regions[i]
	}
	return nil
}

// IsShared reports whether other processes can map the memory at addr.
func (l *Layout) IsShared(addr uint64) bool {
	region := l.RegionAt(addr)
	return region != nil && region.isShared()
}

func (l *Layout) firstEndingAfter(addr uint64) int {
	return sort.Search(len(l.regions), func(i int) bool { return l.regions[i].End > addr })
}

// ImageAt returns the image that holds addr, or nil.
func (l *Layout) ImageAt(addr uint64) *Image {
	for _, image := range slices.Backward(l.images) {
		if image.Contains(addr) {
			return image
		}
	}
	return nil
}

// WithRegion returns the layout with a region mapped over whatever was there.
func (l *Layout) WithRegion(region Region) *Layout {
	return l.replace(region.Range, func([]*Region) []*Region { return []*Region{&region} })
}

// WithProtection returns the layout with a range's protection changed.
func (l *Layout) WithProtection(span object.Range, protection Protection) *Layout {
	return l.replace(span, func(old []*Region) (changed []*Region) {
		for _, region := range old {
			part := region.clip(span)
			part.Protection = protection
			changed = append(changed, part)
		}
		return changed
	})
}

// Without returns the layout with a range unmapped. Its regions keep their names until something
// else is mapped there, because other threads may have logged accesses that are yet to be read.
func (l *Layout) Without(span object.Range) *Layout {
	next := l.WithProtection(span, 0)
	next.images = slices.DeleteFunc(slices.Clone(l.images), func(image *Image) bool {
		return span.Start <= image.Start && image.End <= span.End
	})
	return next
}

// WithImage returns the layout with a file loaded such that the executable region holds its code.
func (l *Layout) WithImage(program *controlflow.Program, code *Region) *Layout {
	const pageMask = 4095
	for _, segment := range program.File.Segments {
		if !segment.IsExecutable || segment.Offset&^pageMask < code.Offset || segment.Offset-code.Offset >= code.Size() {
			continue
		}
		bias := code.Start + segment.Offset - code.Offset - segment.Addr
		extent := program.File.Extent()
		image := &Image{object.Range{Start: extent.Start + bias, End: extent.End + bias}, program, bias}
		return &Layout{l.regions, append(slices.Clip(l.images), image)}
	}
	return l
}

// replace puts the result of change in the place of the regions that overlap span.
func (l *Layout) replace(span object.Range, change func(overlapping []*Region) []*Region) *Layout {
	if span.End <= span.Start {
		return &Layout{l.regions, l.images}
	}
	first := l.firstEndingAfter(span.Start)
	end := first
	for end < len(l.regions) && l.regions[end].Start < span.End {
		end++
	}
	middle := change(l.regions[first:end])
	if first < end && l.regions[first].Start < span.Start {
		middle = slices.Insert(middle, 0, l.regions[first].clip(object.Range{End: span.Start}))
	}
	if first < end && l.regions[end-1].End > span.End {
		middle = append(middle, l.regions[end-1].clip(object.Range{Start: span.End, End: ^uint64(0)}))
	}
	return &Layout{join(slices.Concat(l.regions[:first], middle, l.regions[end:]), first-1, first+len(middle)), l.images}
}

// join merges neighbours from low to high that continue each other, so that a heap which grows by
// small steps stays one region.
func join(regions []*Region, low, high int) []*Region {
	for i := min(high, len(regions)-1); i > max(low, 0); i-- {
		merged := *regions[i-1]
		merged.End = regions[i].End
		if regions[i-1].End == regions[i].Start && *merged.clip(regions[i].Range) == *regions[i] {
			regions = slices.Replace(regions, i-1, i+1, &merged)
		}
	}
	return regions
}

func (r *Region) clip(span object.Range) *Region {
	part := *r
	part.Start, part.End = max(r.Start, span.Start), min(r.End, span.End)
	part.Offset += part.Start - r.Start
	return &part
}
