package quickjson

import (
	"encoding/json"
	"net/netip"
	"reflect"
	"testing"

	"pgregory.net/rapid"
)

type Inner struct {
	Text  string `json:"text,omitempty"`
	Small uint8  `json:"small,omitempty"`
}

type Extra struct {
	Flag bool `json:"flag"`
}

type Shadowed struct {
	Inner
	Text int `json:"text"`
}

type everything struct {
	Inner
	*Extra
	Untagged int32
	Hidden   int               `json:"-"`
	Signed   int64             `json:"signed,omitempty"`
	Port     *uint16           `json:"port,omitempty"`
	Null     *Inner            `json:"null"`
	Zero     Inner             `json:"zero,omitzero"`
	Always   Inner             `json:"always,omitempty"` //nolint:modernize // it has no effect, which is the test
	Lists    [][]string        `json:"lists"`
	Items    []Inner           `json:"items,omitempty"`
	Empty    []uint32          `json:"empty,omitzero"`
	Bytes    []byte            `json:"bytes,omitempty"`
	Table    map[string]uint16 `json:"table,omitempty"`
	Pair     [2]bool           `json:"pair"`
	Shadowed Shadowed          `json:"shadowed"`
}

func TestAppendIsEncodingJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := struct {
			All     *everything     `json:"all"`
			Address netip.Addr      `json:"address,omitzero"`
			Raw     json.RawMessage `json:"raw,omitempty"`
		}{All: new(rapid.Make[everything]().Draw(t, "value"))}
		if rapid.Bool().Draw(t, "more") {
			value.Address, value.Raw = netip.MustParseAddr("2001:db8::1"), json.RawMessage(`{ "a": 1 }`)
		}
		if got, want := Append([]byte("x"), &value), appendSlowly([]byte("x"), reflect.ValueOf(&value)); string(got) != string(want) {
			t.Fatalf("got\n%s, want\n%s", got, want)
		}
	})
}

func FuzzStrings(f *testing.F) {
	f.Add("a\"b\\c\n<\xff\u2028\x7f")
	for b := range 256 {
		f.Add("eight by" + string([]byte{byte(b)}) + "and eight more")
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got, want := appendString(nil, text), appendSlowly(nil, reflect.ValueOf(text)); string(got) != string(want) {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}
