package capture

import "golang.org/x/net/bpf"

// A Filter chooses frames.
type Filter interface {
	Keeps(*Frame) (bool, error)
	ForKernel(LinkType) ([]bpf.RawInstruction, error)
}

type filtered struct {
	Source
	filter Filter
}

// Filtered marks the frames of a capture that a filter does not keep.
func Filtered(source Source, filter Filter) Source { return filtered{source, filter} }

// Fill implements Source.
func (f filtered) Fill(b *Batch) error {
	end := f.Source.Fill(b)
	for i := range b.Frames {
		keeps, err := f.filter.Keeps(&b.Frames[i])
		if err != nil {
			b.Frames = b.Frames[:i]
			return err
		}
		if !keeps {
			b.Frames[i].LeftOut = true
			b.Filtered++
		}
	}
	return end
}
