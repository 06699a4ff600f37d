package input

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
)

var (
	errEncrypted = errors.New("it is encrypted")
	errCutShort  = errors.New("it is cut short")
	errChecksum  = errors.New("it is damaged: its checksum is wrong")
)

// A checkedReader is the content of a member, as a library decodes it. It repeats its first error.
type checkedReader struct {
	source io.Reader
	// verify, if not nil, is given the CRC-32 of all the content.
	verify func(sum uint32) error
	sum    uint32
	err    error
}

func (c *checkedReader) Read(p []byte) (n int, err error) {
	if c.err != nil {
		return 0, c.err
	}
	n, c.err = c.decode(p)
	if c.verify != nil {
		c.sum = crc32.Update(c.sum, crc32.IEEETable, p[:n])
	}
	switch {
	case c.err == nil:
	case c.err != io.EOF: //nolint:errorlint // only a bare EOF is a clean end
		c.err = describeDamage(c.err)
	case c.verify != nil:
		if err := c.verify(c.sum); err != nil {
			c.err = err
		}
	}
	return n, c.err
}

func (c *checkedReader) decode(p []byte) (n int, err error) {
	defer contain(&err)
	return c.source.Read(p)
}

func expectSum(want uint32) func(uint32) error {
	return func(sum uint32) error {
		if sum != want {
			return errChecksum
		}
		return nil
	}
}

// describeDamage puts the error of a library in our words.
func describeDamage(err error) error {
	switch {
	case errors.Is(err, errEncrypted):
		return errEncrypted
	case errors.Is(err, errCutShort), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return errCutShort
	case errors.Is(err, errBreaksDecoder):
		return err
	}
	return fmt.Errorf("it cannot be unpacked: %w", err)
}

// An exactReader is a LimitedReader whose source must not end first.
type exactReader struct {
	source io.Reader
	left   int64
}

func (e *exactReader) Read(p []byte) (int, error) {
	if e.left == 0 {
		return 0, io.EOF
	}
	n, err := e.source.Read(p[:min(int64(len(p)), e.left)])
	e.left -= int64(n)
	if err == io.EOF && e.left > 0 {
		err = errCutShort
	}
	return n, err
}
