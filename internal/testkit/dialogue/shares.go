package dialogue

func shares() []Dialogue { return nil }
