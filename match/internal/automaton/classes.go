package automaton

// byteClasses gives one column of the table to all the bytes that the patterns do not tell apart.
type byteClasses struct {
	of    [256]byte
	count int
}

func classesOf(t *trie) *byteClasses {
	var isLabel [256]bool
	for _, label := range t.label[root+1:] {
		isLabel[label] = true
	}
	const otherBytes = -1
	classes, numbers := &byteClasses{}, map[int]byte{}
	for b := range 256 {
		label := int(t.fold(byte(b)))
		if !isLabel[label] {
			label = otherBytes
		}
		if _, ok := numbers[label]; !ok {
			numbers[label] = byte(len(numbers))
		}
		classes.of[b] = numbers[label]
	}
	classes.count = len(numbers)
	return classes
}
