package setting

import "testing"

func TestParse(t *testing.T) {
	const refused = -1
	for s, cases := range map[*Setting]map[string]int64{
		StreamDepth:     {"4096": 4096, "100kb": 100 << 10, "1 MiB": 1 << 20, "1.5G": 3 << 29, "0": NoDepthLimit, "lots": refused, "-1": refused},
		FileLimit:       {"0": FileLimit.Most, "1gb": refused},
		Midstream:       {"Yes": 1, "off": 0, "maybe": refused},
		FragmentTimeout: {"0": 0, "90": 90, "1m": refused},
		WorkFactor:      {"0": refused, "": refused},
	} {
		for text, want := range cases {
			got, err := s.Parse(text)
			if (err != nil) != (want == refused) || err == nil && got != want {
				t.Errorf("%s=%s: got %d, %v", s.Key, text, got, err)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("1.5 mb")
	f.Fuzz(func(t *testing.T, text string) {
		for _, s := range Common {
			if value, err := s.Parse(text); err == nil && (value < s.Least || value > s.Most) {
				t.Errorf("%s=%s gives %d", s.Key, text, value)
			}
		}
	})
}
