package folder

import (
	"context"
	"fmt"
)

// Bundle is consecutive shards that a worker takes in one call. Most shards are a bundle by themselves.
type Bundle struct {
	First int `json:"first"`
	Count int `json:"count"`
}

// Bundle finds one by its number among the bundles of the plan.
func (f *Folder) Bundle(ctx context.Context, number int) (Bundle, error) {
	l, err := f.listingUntil(ctx, func(listed Plan) bool { return listed.Bundles() > number })
	if err != nil {
		return Bundle{}, err
	}
	var before Amount
	for _, p := range l.parts {
		if rest := number - before.Bundles(); rest < p.Bundles() {
			bundle := p.bundle(rest)
			bundle.First += before.Shards
			return bundle, nil
		}
		before.add(p.Amount)
	}
	return Bundle{}, fmt.Errorf("%s: the plan has no bundle %d", f.Location, number)
}

// bundle counts from the start of the part.
func (p *part) bundle(number int) Bundle {
	first := number
	for _, shared := range p.Shared {
		switch {
		case first == shared.First:
			return shared
		case first > shared.First:
			first += shared.Count - 1
		}
	}
	return Bundle{First: first, Count: 1}
}

// bundleNext puts the shard that is about to be added in the bundle of the last, if the part has that.
func (p *part) bundleNext() {
	if p.Shards == 0 {
		return
	}
	p.Bundled++
	if last := len(p.Shared) - 1; last >= 0 && p.Shared[last].First+p.Shared[last].Count == p.Shards {
		p.Shared[last].Count++
		return
	}
	p.Shared = append(p.Shared, Bundle{First: p.Shards - 1, Count: 2})
}

// hasSoundBundles reports whether they are in order, and agree with the part's totals.
func (p *part) hasSoundBundles() bool {
	var end, bundled int
	for _, shared := range p.Shared {
		if shared.First < end || shared.Count < 1 || shared.Count > p.Shards-shared.First {
			return false
		}
		end = shared.First + shared.Count
		bundled += shared.Count - 1
	}
	return bundled == p.Bundled
}
