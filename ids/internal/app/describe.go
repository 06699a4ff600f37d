package app

// IsForRules reports whether rules are being shown the file, so that Raise and Describe have an effect.
func (u *Unpacking) IsForRules() bool { return u.tx != nil }

// Describe adds a field to the message that carries the file, with a copy of something that was found in it.
func (u *Unpacking) Describe(buffer *Buffer, value []byte) {
	const fieldCost = 200
	if u.tx != nil && u.Spend(fieldCost) {
		u.tx.AddCopy(buffer, u.dir, value)
	}
}
