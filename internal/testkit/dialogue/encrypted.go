package dialogue

func encrypted() []Dialogue { return nil }
