package backend

import (
	"errors"
	"slices"
	"strings"
)

// Kind says where to scan. It is the value of a --backend flag.
type Kind int

const (
	// Auto begins on the CPU, and moves to the GPU where that pays.
	Auto Kind = iota
	// CPU never touches the GPU.
	CPU
	// GPU is an error without a card, and when a card fails.
	GPU
)

var kindNames = []string{Auto: "auto", CPU: "cpu", GPU: "gpu"}

func (k Kind) String() string { return kindNames[k] }

// Set implements pflag.Value.
func (k *Kind) Set(name string) error {
	i := slices.Index(kindNames, strings.ToLower(name))
	if i < 0 {
		return errors.New("choose auto, cpu or gpu")
	}
	*k = Kind(i)
	return nil
}

// Type implements pflag.Value.
func (*Kind) Type() string { return strings.Join(kindNames, "|") }
