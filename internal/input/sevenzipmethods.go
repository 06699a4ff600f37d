package input

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/bodgit/sevenzip"
	"github.com/klauspost/compress/flate"
	"github.com/stangelandcl/ppmd"

	"github.com/pinspot/pinspot/internal/input/branch"
	"github.com/pinspot/pinspot/internal/input/deflate64"
	"github.com/pinspot/pinspot/internal/input/xz"
)

var (
	errProperties = errors.New("a method has the wrong properties")
	errHugeModel  = fmt.Errorf("its dictionary takes more than %d MiB", memberWindow>>20)
)

// A sevenZipMethod unpacks source to size bytes.
type sevenZipMethod func(source io.Reader, properties []byte, size int64) (io.Reader, error)

// sevenZipMethods are those that the library lacks or gets wrong, and those for which it takes any memory or
// time that a header asks for.
var sevenZipMethods = map[string]sevenZipMethod{
	"\x06\xf1\x07\x01": func(io.Reader, []byte, int64) (io.Reader, error) { return nil, errEncrypted },
	"\x04\x01\x08": func(source io.Reader, _ []byte, _ int64) (io.Reader, error) {
		return flate.NewReader(source), nil
	},
	"\x04\x01\x09": func(source io.Reader, _ []byte, _ int64) (io.Reader, error) {
		return deflate64.NewReader(bufio.NewReader(source)), nil
	},
	"\x04\xf7\x11\x01": func(source io.Reader, _ []byte, _ int64) (io.Reader, error) {
		return openZstd(bufio.NewReader(source), memberWindow)
	},
	"\x21": func(source io.Reader, properties []byte, _ int64) (io.Reader, error) {
		if len(properties) != 1 {
			return nil, errProperties
		}
		return xz.NewLZMA2Reader(source, properties[0], memberWindow)
	},
	"\x03\x01\x01":     withModel(openLZMA),
	"\x03\x04\x01":     withModel(openPPMd),
	"\x03\x03\x04\x01": filteredBy(branch.Itanium),
	"\x03\x03\x07\x01": filteredBy(branch.Thumb),
	"\x0b":             filteredBy(branch.RISCV),
}

var registerSevenZipMethods = sync.OnceFunc(func() {
	for id, method := range sevenZipMethods {
		sevenzip.RegisterDecompressor([]byte(id), func(properties []byte, size uint64, sources []io.ReadCloser) (io.ReadCloser, error) {
			if len(sources) != 1 {
				return nil, errProperties
			}
			content, err := method(sources[0], properties, int64(size))
			closer, isCloser := content.(io.Closer)
			if !isCloser {
				closer = sources[0]
			}
			return struct {
				io.Reader
				io.Closer
			}{bufio.NewReader(content), closer}, err // without the buffer, BCJ2 loses a byte that comes with the end
		})
	}
})

func withModel(open func(io.Reader, lzmaProperties, int64) (io.Reader, error)) sevenZipMethod {
	return func(source io.Reader, stored []byte, size int64) (io.Reader, error) {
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

func filteredBy(filter branch.Filter) sevenZipMethod {
	return func(source io.Reader, _ []byte, _ int64) (io.Reader, error) {
		return branch.NewReader(source, filter, 0), nil
	}
}
