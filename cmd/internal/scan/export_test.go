package scan

// WithLimits makes pieces and their hits few, so that a short input crosses every edge.
func (o Options) WithLimits(pieceSize, maxHits int) Options {
	o.pieceSize, o.maxHits = pieceSize, maxHits
	return o
}
