package ruleset

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
)

func savedStarter(t testing.TB) []byte {
	set, err := Load(Options{Files: []File{{StarterName, []byte(starterRules)}}})
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	if err := set.Save(&out); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestRestoreRefusesDamage(t *testing.T) {
	data := savedStarter(t)
	if set, err := Restore(bytes.NewReader(data)); err != nil || len(set.Rules) == 0 {
		t.Fatal(err)
	}
	flipped := bytes.Clone(data)
	flipped[len(data)/2] ^= 1
	for _, damaged := range [][]byte{nil, data[:len(data)-1], flipped} {
		if _, err := Restore(bytes.NewReader(damaged)); err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Errorf("%d bytes: %v", len(damaged), err)
		}
	}
}

func FuzzRestore(f *testing.F) {
	compressor, err := zstd.NewWriter(nil)
	if err != nil {
		f.Fatal(err)
	}
	f.Add([]byte(`{"pinspot_rules":1,"rules":[{"name":"a","content":"YWxlcnQgaXA="}],"variables":{"HOME_NET":"any"}}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		set, err := Restore(bytes.NewReader(compressor.EncodeAll(text, nil)))
		if (set == nil) == (err == nil) {
			t.Error(set, err)
		}
	})
}

func TestVersion1StillOpens(t *testing.T) {
	data, err := os.ReadFile("testdata/saved-v1.zst")
	if err != nil {
		t.Fatal(err)
	}
	set, err := Restore(bytes.NewReader(data))
	if err != nil || len(set.Rules) != 1 || set.Rules[0].Message != "one" || set.sources.variables["HOME_NET"] != "192.0.2.0/24" {
		t.Error(set, err)
	}
}
