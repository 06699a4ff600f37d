package object

import (
	"fmt"
	"slices"
)

// Unread says why some of the file's code cannot be judged, or returns "" if all of it can.
func (f *File) Unread() string {
	if f.image.Unread != "" {
		return f.image.Unread
	}
	pieces := f.allCode()
	if len(pieces) > maxCodePieces {
		return fmt.Sprintf("its code is in more than %d pieces", maxCodePieces)
	}
	if slices.ContainsFunc(pieces, func(code Range) bool { return code.Size() > maxSectionSize }) {
		return fmt.Sprintf("it has more than %d bytes of code in one piece", maxSectionSize)
	}
	if f.packing() != "" {
		return "it is packed or encrypted: " + f.packing()
	}
	if f.image.Damage != "" {
		return f.image.Damage
	}
	f.imports()
	if f.importDamage != nil {
		return "its imports are damaged, so its calls are not known: " + f.importDamage.Error()
	}
	return ""
}
