package cli

import (
	"errors"
	"strconv"
)

// count is the value of a flag that takes a whole number above zero.
type count int

func newCount(target *int, usual int) *count {
	*target = usual
	return (*count)(target)
}

func (c *count) Set(text string) error {
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || n <= 0 {
		return errors.New("want a whole number above 0")
	}
	*c = count(n)
	return nil
}

func (c *count) String() string { return strconv.Itoa(int(*c)) }
func (*count) Type() string     { return "N" }
