package flow

// A recycler lends values. One that is given back stays intact until recycle, since inspections may point to it.
type recycler[T Flow | conversation] struct{ retired, idle []*T }

// get returns a value that the caller must overwrite.
func (r *recycler[T]) get() *T {
	last := len(r.idle) - 1
	if last < 0 {
		return new(T)
	}
	value := r.idle[last]
	r.idle = r.idle[:last]
	return value
}

func (r *recycler[T]) put(value *T) { r.retired = append(r.retired, value) }

func (r *recycler[T]) recycle() {
	const maxIdle = 4096
	r.idle = append(r.idle, r.retired[:min(len(r.retired), maxIdle-len(r.idle))]...)
	clear(r.retired)
	r.retired = r.retired[:0]
}
