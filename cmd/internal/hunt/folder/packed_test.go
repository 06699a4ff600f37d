package folder

import (
	"reflect"
	"testing"

	"pgregory.net/rapid"
)

func TestAnyShardSurvivesPackingAndNoPartOfOneDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := Shard{Files: rapid.SliceOfN(rapid.Make[File](), 1, 3).Draw(t, "files")}
		if rapid.Bool().Draw(t, "is a range") {
			want.Range = &Range{rapid.Int64().Draw(t, "start"), rapid.Int64Min(1).Draw(t, "end")}
		}
		data := pack(want)
		if got, err := unpack(data); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%v: %+v", err, got)
		}
		if got, err := unpack(data[:rapid.IntRange(0, len(data)-1).Draw(t, "cut")]); err == nil {
			t.Fatalf("a part gives %+v", got)
		}
	})
}

func FuzzUnpack(f *testing.F) {
	f.Add(pack(Shard{Files: []File{{Path: "a", Size: 9, Checksum: Checksum{AllBytes, 7}, IsSearched: true}}, Range: &Range{1, 2}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		shard, err := unpack(data)
		if err != nil {
			return
		}
		if again, err := unpack(pack(shard)); err != nil || !reflect.DeepEqual(again, shard) {
			t.Errorf("%v: %+v, then %+v", err, shard, again)
		}
	})
}
