package feed

import (
	"bytes"
	"strings"

	"github.com/pinspot/pinspot/internal/ioc"
)

// dshieldNetwork reads FIRST LAST BITS ..., whose addresses may be padded as in 192.000.002.000.
func dshieldNetwork(line []byte) (network []byte, ok bool) {
	const columns = 3
	fields := fieldsOf(bytes.ReplaceAll(line, []byte{'"'}, nil))
	if len(fields) < columns {
		return nil, false
	}
	network = []byte(unpadded(fields[0]) + "/" + string(fields[2]))
	_, last, ok := ioc.Bounds(network)
	return network, ok && last.String() == unpadded(fields[1])
}

func unpadded(address []byte) string {
	parts := strings.Split(string(address), ".")
	for i, part := range parts {
		for len(part) > 1 && part[0] == '0' {
			part = part[1:]
		}
		parts[i] = part
	}
	return strings.Join(parts, ".")
}

func isDShield(_ []byte, lines sample) bool {
	return lines.mostly(func(line []byte) bool {
		_, ok := dshieldNetwork(line)
		return ok
	})
}

func (p *parser) readDShield(text []byte) error {
	for line := range p.lines(text) {
		network, ok := dshieldNetwork(line)
		switch {
		case ok:
			p.addValue(network, "")
		case !isComment(line) && !hasPrefix(line, "Start", `"Start"`):
			p.note(isNotUnderstood, line)
		}
	}
	return nil
}
