package prototest

import "testing"

// CheckLong is Check for messages beyond limit.MaxMessage, whose frames come in pieces that follow the segments.
// The result must have a line that ends with each wanted text.
func (p Player) CheckLong(t *testing.T, turns []Turn, want ...string) {
	t.Helper()
	for _, size := range []int{7, 1460, 1 << 20} {
		result := p.play(t, turns, size)
		for _, end := range want {
			if !result.Has(end) {
				t.Errorf("in pieces of %d, %.200q is missing in:\n%s", size, end, result)
			}
		}
	}
}
