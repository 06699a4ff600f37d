package input

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/flate"
	"github.com/stangelandcl/ppmd"

	"github.com/pinspot/pinspot/internal/input/branch"
	"github.com/pinspot/pinspot/internal/input/deflate64"
	"github.com/pinspot/pinspot/internal/input/sevenzip"
	"github.com/pinspot/pinspot/internal/input/xz"
)

var (
	errProperties = errors.New("a method has the wrong properties")
	errHugeModel  = fmt.Errorf("its dictionary takes more than %d MiB", memberWindow>>20)
)

var sevenZipMethods = map[string]sevenzip.Method{
	"\x21": withByte(func(source io.Reader, window byte) (io.Reader, error) {
		return xz.NewLZMA2Reader(source, window, memberWindow)
	}),
	"\x03\x01\x01": withModel(openLZMA),
	"\x03\x04\x01": withModel(openPPMd),
	"\x04\x01\x08": func(source *bufio.Reader, _ []byte, _ int64) (io.Reader, error) { return flate.NewReader(source), nil },
	"\x04\x01\x09": func(source *bufio.Reader, _ []byte, _ int64) (io.Reader, error) {
		return deflate64.NewReader(source), nil
	},
	"\x04\x02\x02":     asStream(openBzip2),
	"\x04\xf7\x11\x01": asStream(openZstd),
	"\x04\xf7\x11\x04": asStream(openLZ4),
	"\x06\xf1\x07\x01": func(*bufio.Reader, []byte, int64) (io.Reader, error) { return nil, errEncrypted },

	"\x03": withByte(func(source io.Reader, distance byte) (io.Reader, error) {
		return branch.NewReader(source, branch.Delta(int(distance)+1), 0), nil
	}),
	"\x03\x03\x01\x03": func(source *bufio.Reader, _ []byte, _ int64) (io.Reader, error) {
		return branch.NewReader(source, branch.X86(), 0), nil
	},
	"\x03\x03\x02\x05": filteredBy(branch.PowerPC),
	"\x03\x03\x04\x01": filteredBy(branch.Itanium),
	"\x03\x03\x05\x01": filteredBy(branch.ARM),
	"\x03\x03\x07\x01": filteredBy(branch.Thumb),
	"\x03\x03\x08\x05": filteredBy(branch.SPARC),
	"\x0a":             filteredBy(branch.ARM64),
	"\x0b":             filteredBy(branch.RISCV),
}

func withByte(open func(source io.Reader, property byte) (io.Reader, error)) sevenzip.Method {
	return func(source *bufio.Reader, properties []byte, _ int64) (io.Reader, error) {
		if len(properties) != 1 {
			return nil, errProperties
		}
		return open(source, properties[0])
	}
}

func withModel(open func(io.Reader, lzmaProperties, int64) (io.Reader, error)) sevenzip.Method {
	return func(source *bufio.Reader, stored []byte, size int64) (io.Reader, error) {
		var properties lzmaProperties
		_, err := binary.Decode(stored, binary.LittleEndian, &properties)
		if err != nil {
			return nil, errProperties
		}
		return open(source, properties, size)
	}
}

// openPPMd has the properties of LZMA, which here are the order of the model and its memory.
func openPPMd(source io.Reader, properties lzmaProperties, size int64) (io.Reader, error) {
	if properties.Window > memberWindow {
		return nil, errHugeModel
	}
	content, err := ppmd.NewH7zReader(source, int(properties.Model), int(properties.Window), int(size))
	return &content, err
}

func asStream(open func(source *bufio.Reader, maxWindow int) (io.ReadCloser, error)) sevenzip.Method {
	return func(source *bufio.Reader, _ []byte, _ int64) (io.Reader, error) { return open(source, memberWindow) }
}

func filteredBy(filter branch.Filter) sevenzip.Method {
	return func(source *bufio.Reader, properties []byte, _ int64) (io.Reader, error) {
		return branch.NewReader(source, filter, branch.StartOf(properties)), nil
	}
}
