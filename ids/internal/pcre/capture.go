package pcre

// Groups returns how many groups capture.
func (re *Regex) Groups() int { return int(re.groups) }

// GroupNamed returns the number of a group, from 1, or 0. The pattern must have been compiled with Captures.
func (re *Regex) GroupNamed(name string) int { return int(re.names[name]) }

// Group returns what a group took of the subject in the latest match, whose pattern was compiled with Captures.
func (m *Machine) Group(subject []byte, number int) (text []byte, isSet bool) {
	registers := m.registers[registersOf(int32(number)):]
	if registers[groupEnd] == none {
		return nil, false
	}
	return subject[registers[groupStart]:registers[groupEnd]], true
}
