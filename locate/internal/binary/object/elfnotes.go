package object

import "iter"

type elfNote struct {
	owner   string
	kind    uint64
	content []byte
}

// notesIn yields the notes in data, up to any damage.
func notesIn(data []byte) iter.Seq[elfNote] {
	const alignment = 4
	return func(yield func(elfNote) bool) {
		for notes := (cursor{data: data}); len(notes.data) > 0; {
			ownerSize := notes.unsigned(4)
			size := notes.unsigned(4)
			kind := notes.unsigned(4)
			if roundUp(ownerSize, alignment)+size > uint64(len(notes.data)) {
				return
			}
			owner := notes.take(int(roundUp(ownerSize, alignment)))
			content := notes.take(min(int(roundUp(size, alignment)), len(notes.data)))
			if !yield(elfNote{nameAt(string(owner), 0), kind, content[:size]}) {
				return
			}
		}
	}
}
