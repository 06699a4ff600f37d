package dialogue

import "slices"

func encrypted() []Dialogue {
	return slices.Concat(tlsDialogues(), quicDialogues(), sshDialogues(), ikeDialogues(), rdpDialogues())
}
