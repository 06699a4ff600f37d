package cli

import (
	"io"
	"os"

	"github.com/pinspot/pinspot/locate"
)

func writeSARIF(w io.Writer, r *locate.Report) error {
	root, err := os.Getwd()
	if err != nil {
		return err
	}
	return locate.WriteSARIF(w, r, root)
}
