package input

import (
	"archive/tar"
	"bufio"
	"errors"
	"io"
	"iter"
)

var (
	errMemberLink   = errors.New("link in an archive")
	errMemberKind   = errors.New("special file in an archive")
	errAfterArchive = errors.New("data after the end of the archive")
)

func tarMembers(name string, content io.Reader) iter.Seq2[File, error] {
	return func(yield func(File, error) bool) {
		archive := tar.NewReader(content)
		for {
			header, err := archive.Next()
			if errors.Is(err, io.EOF) {
				break
			}
			if err != nil {
				yield(File{Name: name}, err)
				return
			}
			file := File{Name: memberName(name, header.Name), member: archive, memberSize: header.Size}
			switch header.Typeflag {
			case tar.TypeDir, tar.TypeXGlobalHeader:
				continue
			case tar.TypeReg, tar.TypeCont, tar.TypeGNUSparse:
			case tar.TypeLink, tar.TypeSymlink:
				err = &Omission{file.Name, errMemberLink}
			default:
				err = &Omission{file.Name, errMemberKind}
			}
			if !yield(file, err) {
				return
			}
		}
		switch err := skipZeros(bufio.NewReader(content)); {
		case err == nil: // as when two archives were joined by cat
			yield(File{Name: name}, &Omission{name, errAfterArchive})
		case !errors.Is(err, io.EOF):
			yield(File{Name: name}, err)
		}
	}
}

// skipZeros reads the padding of tar and of block devices. It returns io.EOF if nothing else follows.
func skipZeros(source *bufio.Reader) error {
	for {
		b, err := source.ReadByte()
		if err != nil {
			return err
		}
		if b != 0 {
			return source.UnreadByte()
		}
	}
}
