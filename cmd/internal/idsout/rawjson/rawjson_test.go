package rawjson

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var keys = rapid.SampledFrom([]string{"a", "b", "ab"})

// values draws what encoding/json decodes to, with strings that look like JSON.
func values(depth int) *rapid.Generator[any] {
	choices := []*rapid.Generator[any]{rapid.StringMatching(`[ab",:{}\[\]\\é\n]{0,8}`).AsAny(), rapid.Uint64().AsAny(), rapid.Bool().AsAny()}
	if depth > 0 {
		inner := values(depth - 1)
		choices = append(choices, rapid.SliceOfN(inner, 0, 3).AsAny(), rapid.MapOfN(keys, inner, 0, 3).AsAny())
	}
	return rapid.OneOf(choices...)
}

func remove(value any, path []string) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			remove(item, path)
		}
	case map[string]any:
		if len(path) == 1 {
			delete(value, path[0])
		} else {
			remove(value[path[0]], path[1:])
		}
	}
}

func encode(value any) Value {
	text, _ := json.Marshal(value)
	return text
}

func TestAgreesWithTheDecoder(t *testing.T) {
	objects := rapid.MapOf(keys, values(3))
	rapid.Check(t, func(t *rapid.T) {
		object := objects.Draw(t, "object")
		text := encode(object)
		for key, value := range object {
			want, isString := value.(string)
			if !isString {
				want = string(encode(value))
			}
			if got := text.Get(key).String(); got != want {
				t.Fatalf("%s of %s is %s, want %s", key, text, got, want)
			}
		}
		var paths []string
		for _, path := range rapid.SliceOfN(rapid.SliceOfN(keys, 1, 3), 0, 4).Draw(t, "paths") {
			paths = append(paths, strings.Join(path, "."))
			remove(object, path)
		}
		if got, want := Omit(paths...).Append(nil, text), encode(object); string(got) != string(want) {
			t.Fatalf("%s without %q is %s, want %s", text, paths, got, want)
		}
	})
}

func FuzzOmit(f *testing.F) {
	f.Add([]byte(`{"a":[{"b":"\"}","a":1}],"b":{}}`))
	f.Add([]byte(`{"a":"\`))
	f.Fuzz(func(t *testing.T, text []byte) {
		left := Value(Omit("b", "a.b").Append(nil, text))
		var decoded any
		isCompact := json.Unmarshal(text, &decoded) == nil && string(encode(decoded)) == string(text)
		if isCompact && (!json.Valid(left) || left.Get("b") != nil || left.Get("a", "b") != nil) {
			t.Errorf("%s became %s", text, left)
		}
		_ = Value(text).Get("a").String()
	})
}
