package folder

import (
	"testing"

	"pgregory.net/rapid"
)

func TestTheBundlesOfAPartAreThoseThatWereMade(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var p part
		var want []Bundle
		for shard, joins := range rapid.SliceOf(rapid.Bool()).Draw(t, "joins") {
			if joins {
				p.bundleNext()
			}
			p.Shards++
			if !joins || shard == 0 {
				want = append(want, Bundle{First: shard})
			}
			want[len(want)-1].Count++
		}
		for number, bundle := range want {
			if got := p.bundle(number); got != bundle {
				t.Fatalf("bundle %d is %+v, want %+v", number, got, bundle)
			}
		}
		if p.Bundles() != len(want) || !p.hasSoundBundles() {
			t.Fatalf("%+v, want %+v", p, want)
		}
		p.Bundled++
		if p.hasSoundBundles() {
			t.Fatalf("%+v passes", p)
		}
	})
}
