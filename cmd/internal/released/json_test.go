package released

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pinspot/pinspot/cmd/internal/cli"
	"github.com/pinspot/pinspot/cmd/internal/hunt"
	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
	"github.com/pinspot/pinspot/internal/testkit/testenv"
	"github.com/pinspot/pinspot/locate"
)

// TestJSON holds the place and the type of every field. The results of a hunt are those of scan and ids.
func TestJSON(t *testing.T) {
	today := facts{}
	describeEVE(t, today)
	describeJSON(t, today, "scan", scanRecords(t))
	describeJSON(t, today, "sarif", sarifLog(t))

	// No one run fills these, and some fields need hardware counters or a server.
	describeEncoding[locate.Report](t, today, "report")
	describeEncoding[locate.Alert](t, today, "watch")
	describeEncoding[hunt.Status](t, today, "hunt status")
	describeEncoding[folder.Manifest](t, today, "hunt manifest")
	describeEncoding[folder.Plan](t, today, "hunt plan")
	describeEncoding[folder.Shard](t, today, "hunt shard")
	describeEncoding[folder.Summary](t, today, "hunt shard_summary")
	describeEncoding[folder.Progress](t, today, "hunt outcome")
	hold(t, "json.txt", func(facts) facts { return today })
}

func TestChangesOfJSON(t *testing.T) {
	const released = `{"flow":{"age":1,"tags":["a"]}}`
	describe := func(text string) facts {
		list := facts{}
		describeJSON(t, list, "eve", []byte(text))
		return list
	}
	for text, lost := range map[string]string{
		`{"new":1,"flow":{"tags":["b"],"age":2}}`: "",
		`{"flow":{"tags":["a"]}}`:                 "eve.flow.age",
		`{"age":1,"flow":{"tags":["a"]}}`:         "eve.flow.age",
		`{"flow":{"age":"1","tags":["a"]}}`:       "eve.flow.age",
		`{"flow":{"age":1,"tags":"a"}}`:           "eve.flow.tags[]",
	} {
		wantLost(t, text, describe(released), describe(text), lost)
	}
}

// describeJSON adds the fields of all the values in a text.
func describeJSON(t *testing.T, list facts, subject string, text []byte) {
	for decoder := json.NewDecoder(bytes.NewReader(text)); decoder.More(); {
		var value any
		if err := decoder.Decode(&value); err != nil {
			t.Fatalf("%s: %v", subject, err)
		}
		describeValue(list, subject, value)
	}
}

func describeValue(list facts, subject string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for name, field := range value {
			describeValue(list, subject+"."+name, field)
		}
	case []any:
		for _, element := range value {
			describeValue(list, subject+"[]", element)
		}
	case string:
		list.add(subject, "string")
	case float64:
		list.add(subject, "number")
	case bool:
		list.add(subject, "boolean")
	}
}

// describeEncoding adds all the fields that a T can have, and those that it has even if they are zero.
func describeEncoding[T any](t *testing.T, list facts, subject string) {
	describe := func(f filler) facts {
		var value T
		f.fill(reflect.ValueOf(&value).Elem())
		text, err := json.Marshal(&value)
		if err != nil {
			t.Fatal(err)
		}
		fields := facts{}
		describeJSON(t, fields, subject, text)
		return fields
	}
	zeros := describe(filler{zeros: true})
	for fact := range describe(filler{}) {
		list[fact] = true
		if zeros[fact] {
			list.add(subjectOf(fact), "also when zero")
		}
	}
}

// A filler gives every pointer, slice and map one element.
type filler struct {
	zeros  bool           // leave numbers, strings and the like as they are
	within []reflect.Type // so that a tree ends after its first children
}

func (f filler) fill(v reflect.Value) {
	if !v.CanSet() {
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		f.fill(v.Elem())
	case reflect.Slice:
		if slices.Contains(f.within, v.Type()) {
			return
		}
		f.within = append(f.within, v.Type())
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		f.fill(v.Index(0))
	case reflect.Map:
		element := reflect.New(v.Type().Elem()).Elem()
		f.fill(element)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf("*").Convert(v.Type().Key()), element)
	case reflect.Struct:
		for _, field := range v.Fields() {
			f.fill(field)
		}
	}
	if f.zeros {
		return
	}
	for _, example := range []any{true, 1, "x", time.Unix(1, 0)} {
		if value := reflect.ValueOf(example); value.CanConvert(v.Type()) {
			v.Set(value.Convert(v.Type()))
		}
	}
}

func scanRecords(t *testing.T) []byte {
	feed := writeFile(t, "feed.csv", "indicator,label\nbad.example,Loader\n")
	log := writeFile(t, "\xff.log", "bad.example \xfe\n")
	return pinspot(t, "scan", "--backend=cpu", "--json", "--ioc", feed, "--hex", "-e", "fe", log)
}

func sarifLog(t *testing.T) []byte {
	saved, err := os.ReadFile(filepath.Join(testenv.Root(t), "locate/testdata/reports/v1/trace-spy.json"))
	if err != nil {
		t.Fatal(err)
	}
	withSource := string(saved)
	stripped := strings.ReplaceAll(withSource, `"line":`, `"no_line":`)
	partial := strings.Replace(stripped, `"partial":false`, `"partial":true,"partial_reason":"cut short"`, 1)
	log := pinspot(t, "report", writeFile(t, "whole.json", withSource), "--sarif", "-")
	return append(log, pinspot(t, "report", writeFile(t, "partial.json", partial), "--sarif", "-")...)
}

func writeFile(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// pinspot returns the standard output of a command that must succeed.
func pinspot(t *testing.T, args ...string) []byte {
	var stdout, stderr bytes.Buffer
	root := cli.NewRootCommand()
	root.SetArgs(args)
	root.SetOut(&stdout)
	root.SetErr(&stderr)
	if err := root.Execute(); err != nil {
		t.Fatalf("pinspot %q: %v\n%s", args, err, &stderr)
	}
	return stdout.Bytes()
}
