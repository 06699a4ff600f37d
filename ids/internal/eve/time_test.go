package eve

import (
	"testing"

	"pgregory.net/rapid"
)

func TestTimesAreAppendedAsTheyAreMarshalled(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		when := Time(rapid.Int64().Draw(t, "time"))
		if want, _ := when.MarshalJSON(); string(when.AppendJSON(nil)) != string(want) {
			t.Fatalf("got %s, want %s", when.AppendJSON(nil), want)
		}
	})
}
