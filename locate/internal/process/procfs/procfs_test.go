package procfs

import "testing"

const hostileStat = "42 (a) Z 9 (b) S 7 42 42 0 -1 4194304 1 0 0 0 130 2 0 0 20 0 3 0 5555 1 1\n"

func TestStatusOfAProcessWithAHostileName(t *testing.T) {
	got, ok := parseStatus(hostileStat)
	if want := (Status{Name: "a) Z 9 (b", Parent: 7, Threads: 3, Ticks: 130, Started: 5555}); !ok || got != want {
		t.Errorf("got %+v, %v, want %+v", got, ok, want)
	}
}

func FuzzStatus(f *testing.F) {
	f.Add(hostileStat)
	f.Fuzz(func(t *testing.T, text string) {
		if status, ok := parseStatus(text); ok && (status.Parent < 0 || status.Threads < 0) {
			t.Errorf("got %+v", status)
		}
	})
}
