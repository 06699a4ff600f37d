package input

// A Failure is a reader that repeats an error which an earlier read has taken.
type Failure struct{ Err error }

func (f Failure) Read([]byte) (int, error) { return 0, f.Err }
