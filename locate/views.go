package locate

import (
	"io"

	"github.com/pinspot/pinspot/locate/internal/sarif"
)

// WriteSARIF writes the findings for code scanning. Paths beneath root are made relative to it.
func WriteSARIF(w io.Writer, r *Report, root string) error { return sarif.Write(w, r, root) }
