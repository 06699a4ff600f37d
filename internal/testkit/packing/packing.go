// Package packing makes up archives and compressed files, for tests.
package packing

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"github.com/ulikunitz/xz"
)

// A Member is a file in an archive.
type Member struct {
	Name    string
	Content []byte
}

// Archives has the formats that take any names.
var Archives = map[string]func(...Member) []byte{
	"tar": Tar, "zip": Zip, "stored zip": StoredZip, "7z": SevenZip, "rar 4": Rar4, "rar 5": Rar5, "cpio": Cpio,
}

// Compressions has every one.
var Compressions = map[string]func([]byte) []byte{"gzip": Gzip, "xz": XZ, "zstd": Zstd, "lz4": LZ4}

// Ar returns an ar archive whose headers hold the members' names as they are given.
func Ar(members ...Member) []byte {
	archive := []byte("!<arch>\n")
	for _, m := range members {
		archive = fmt.Appendf(archive, "%-16s%-12d%-6d%-6d%-8d%-10d`\n%s", m.Name, 0, 0, 0, 644, len(m.Content), m.Content)
		archive = append(archive, "\n"[:len(m.Content)%2]...)
	}
	return archive
}

// Tar returns a tar archive.
func Tar(members ...Member) []byte {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for _, m := range members {
		must(w.WriteHeader(&tar.Header{Name: m.Name, Size: int64(len(m.Content))}))
		_, err := w.Write(m.Content)
		must(err)
	}
	must(w.Close())
	return archive.Bytes()
}

// Zip returns a zip archive whose members are deflated.
func Zip(members ...Member) []byte { return zipWith(zip.Deflate, members) }

// StoredZip returns one whose members are not.
func StoredZip(members ...Member) []byte { return zipWith(zip.Store, members) }

func zipWith(method uint16, members []Member) []byte {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for _, m := range members {
		content, err := w.CreateHeader(&zip.FileHeader{Name: m.Name, Method: method})
		must(err)
		_, err = content.Write(m.Content)
		must(err)
	}
	must(w.Close())
	return archive.Bytes()
}

// Gzip compresses content.
func Gzip(content []byte) []byte {
	return compress(content, func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriter(w), nil })
}

// XZ compresses content.
func XZ(content []byte) []byte {
	return compress(content, xz.WriterConfig{DictCap: 1 << 16}.NewWriter)
}

// LZ4 compresses content.
func LZ4(content []byte) []byte {
	return compress(content, func(w io.Writer) (*lz4.Writer, error) {
		packer := lz4.NewWriter(w)
		return packer, packer.Apply(lz4.BlockSizeOption(lz4.Block64Kb))
	})
}

// Zstd compresses content.
func Zstd(content []byte) []byte {
	return compress(content, func(w io.Writer) (*zstd.Encoder, error) {
		return zstd.NewWriter(w, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<17), zstd.WithZeroFrames(true))
	})
}

func compress[W io.WriteCloser](content []byte, open func(io.Writer) (W, error)) []byte {
	var packed bytes.Buffer
	w, err := open(&packed)
	must(err)
	_, err = w.Write(content)
	must(errors.Join(err, w.Close()))
	return packed.Bytes()
}

func must(err error) {
	if err != nil {
		panic(err) // memory does not fail
	}
}
