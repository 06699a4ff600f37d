package app

// Head returns the start of the file as rules get it, or nil if a hole has moved its bytes from their offsets.
func (f *File) Head() []byte {
	if f.holed {
		return nil
	}
	return f.window.data
}
