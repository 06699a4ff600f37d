package hunt

import (
	"context"
	"sync"
	"time"

	"github.com/pinspot/pinspot/cmd/internal/hunt/search"
)

// idleLifetime is how long a worker keeps a hunt's patterns after its last shard. Only one worker
// hears of the hunt's end.
const idleLifetime = 10 * time.Minute

// searchers loads each hunt once, however many of its shards arrive at the same time.
type searchers struct {
	open func(ctx context.Context, location string) (*search.Searcher, error)
	warn func(error)

	mu    sync.Mutex
	hunts map[huntKey]*loadedHunt
}

type huntKey struct {
	folder  string
	started int64
}

type loadedHunt struct {
	users    int // guarded by the mutex of the searchers, like idle
	idle     *time.Timer
	loading  chan struct{} // is full while a user loads the searcher, or looks at it
	searcher *search.Searcher
}

func (s *searchers) acquire(ctx context.Context, r request) (_ *search.Searcher, release func(), err error) {
	key := huntKey{string(r.Folder), r.Started.UnixNano()}
	h := s.enter(key)
	release = func() { s.leave(h) }
	select {
	case <-ctx.Done():
		err = context.Cause(ctx)
	case h.loading <- struct{}{}:
		defer func() { <-h.loading }()
		if h.searcher == nil {
			h.searcher, err = s.open(ctx, key.folder)
		}
	}
	if err != nil {
		release()
		return nil, nil, err
	}
	return h.searcher, release, nil
}

func (s *searchers) enter(key huntKey) *loadedHunt {
	s.mu.Lock()
	defer s.mu.Unlock()
	h := s.hunts[key]
	if h == nil {
		h = &loadedHunt{loading: make(chan struct{}, 1)}
		h.idle = time.AfterFunc(idleLifetime, func() { s.evict(key, h) })
		s.hunts[key] = h
	}
	h.users++
	return h
}

func (s *searchers) leave(h *loadedHunt) {
	s.mu.Lock()
	defer s.mu.Unlock()
	h.users--
	h.idle.Reset(idleLifetime)
}

func (s *searchers) evict(key huntKey, h *loadedHunt) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if h.users > 0 || s.hunts[key] != h {
		return
	}
	delete(s.hunts, key)
	if h.searcher == nil {
		return
	}
	if err := h.searcher.Close(); err != nil {
		s.warn(err)
	}
}
