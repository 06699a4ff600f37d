package dialogue

func web() []Dialogue { return nil }
