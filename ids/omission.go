package ids

import "github.com/pinspot/pinspot/internal/input"

// An Omission is an entry of a directory or an archive that was left unread on purpose: a file of another
// kind, a pipe, a device, or a link to a directory. See [Options.Warn] and [Rules.PassedOver].
type Omission struct {
	Name  string // may hold any bytes
	Cause error  // such as ErrNotCapture
}

func (o *Omission) Error() string { return (*input.Omission)(o).Error() }
func (o *Omission) Unwrap() error { return o.Cause }

func omissions(inner []input.Omission) (list []Omission) {
	for _, omission := range inner {
		list = append(list, Omission(omission))
	}
	return list
}
