package dialogue

func directory() []Dialogue { return nil }
