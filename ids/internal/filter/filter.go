// Package filter compiles the common expressions of tcpdump into classic BPF, which the kernel runs on live traffic
// and an interpreter on captures.
//
// Unlike tcpdump's, a filter looks through VLAN tags and past the header of IPv6 fragments. The kernel takes a tag
// off before a filter sees the frame, so nothing else could give a capture and the wire the same result.
package filter

import (
	"fmt"

	"golang.org/x/net/bpf"

	"github.com/pinspot/pinspot/ids/internal/capture"
)

// A Filter is safe to share.
type Filter struct {
	condition condition
	machines  map[capture.LinkType]*bpf.VM
}

// Parse refuses, with the word at fault, whatever it cannot honour in full.
func Parse(expression string) (*Filter, error) {
	c, err := parse(expression)
	if err != nil {
		return nil, err
	}
	f := &Filter{c, map[capture.LinkType]*bpf.VM{}}
	for link := range links {
		program, err := compile(c, link, false)
		if err != nil {
			continue // Keeps says why, if it meets the link
		}
		f.machines[link], err = bpf.NewVM(program)
		if err != nil {
			return nil, err
		}
	}
	_, err = compile(c, capture.LinkEthernet, true)
	return f, err
}

// Keeps reports whether a frame passes. It fails on a type of link that the filter cannot be applied to.
func (f *Filter) Keeps(frame *capture.Frame) (bool, error) {
	machine := f.machines[frame.Link]
	if machine == nil {
		_, err := compile(f.condition, frame.Link, false)
		return false, fmt.Errorf("the filter cannot be applied to link type %d: %w", frame.Link, err)
	}
	size, err := machine.Run(frame.Data)
	return size > 0, err
}

// ForKernel returns the program for a socket.
func (f *Filter) ForKernel(link capture.LinkType) ([]bpf.RawInstruction, error) {
	program, err := compile(f.condition, link, true)
	if err != nil {
		return nil, fmt.Errorf("the filter cannot be applied to this link: %w", err)
	}
	return bpf.Assemble(program)
}
