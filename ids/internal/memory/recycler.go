package memory

// A Recycler lends values. One that is given back stays intact until Recycle, as a Pool's buffer does.
type Recycler[T any] struct{ retired, idle []*T }

// Get returns a new value, or one that has been used.
func (r *Recycler[T]) Get() *T {
	last := len(r.idle) - 1
	if last < 0 {
		return new(T)
	}
	value := r.idle[last]
	r.idle = r.idle[:last]
	return value
}

// Put gives back a value.
func (r *Recycler[T]) Put(value *T) { r.retired = append(r.retired, value) }

// Recycle keeps what was given back, up to a number in all, and returns the values that it has just kept.
func (r *Recycler[T]) Recycle(maxIdle int) (kept []*T) {
	before := len(r.idle)
	r.idle = append(r.idle, r.retired[:min(len(r.retired), maxIdle-before)]...)
	clear(r.retired)
	r.retired = r.retired[:0]
	return r.idle[before:]
}
