package dialogue

func services() []Dialogue { return nil }
