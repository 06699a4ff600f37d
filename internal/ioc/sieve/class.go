package sieve

// A Class tells of one byte what a sieve from Of tells of a text: whether it is in a list.
type Class [256]bool

// ClassOf returns the class of these bytes.
func ClassOf(members string) (class Class) {
	for _, b := range []byte(members) {
		class[b] = true
	}
	return class
}
