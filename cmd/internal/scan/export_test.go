package scan

// WithLimits makes pieces and their hits few, so that a short input crosses every edge.
func (o Options) WithLimits(pieceSize, maxHits int) Options {
	o.pieceSize, o.maxHits = pieceSize, maxHits
	return o
}

// CrowdedAbove sends a piece to the automaton of nested patterns once its matches weigh more than this.
func (o Options) CrowdedAbove(weight int) Options {
	o.maxWeight = weight
	return o
}
