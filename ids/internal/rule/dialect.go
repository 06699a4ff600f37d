package rule

// The same text can mean two things. With a buffer's modifier between two contents, Suricata and Snort 2
// look for the first in that buffer, and Snort 3 for the second. Most rules give their dialect away; the
// others take that of their file.

import "strings"

// A Dialect is a family of rule syntax.
type Dialect int8

// The dialects. Their sum over a file's rules is the file's.
const (
	Classic   Dialect = -1 // Suricata and Snort 2
	Undecided Dialect = 0
	Snort3    Dialect = 1
)

// DialectOf returns the dialect that most of the rules show, which is Classic in case of doubt.
func DialectOf(sources []Source) Dialect {
	var options []option
	votes := 0
	for _, source := range sources {
		var err error
		options, err = splitOptions(options[:0], source.Text)
		if err == nil {
			votes += int(dialectOf(options))
		}
	}
	if votes > 0 {
		return Snort3
	}
	return Classic
}

func dialectOf(options []option) Dialect {
	if !strings.Contains(options[0].value, ">") { // a header without addresses
		return Snort3
	}
	modifiable, unused := false, false
	for _, o := range options[1:] {
		switch o.name {
		case "service", "bufferlen", "raw_data", "rem":
			return Snort3
		case "nocase", "depth", "offset", "distance", "within", "fast_pattern", "startswith", "endswith":
			return Classic
		case "content":
			if !strings.HasSuffix(o.value, `"`) {
				return Snort3
			}
			modifiable, unused = true, false
		case "pcre", "byte_test", "byte_jump", "byte_extract", "isdataat", "base64_decode":
			unused = false
		}
		if modifiers[o.name] {
			if !modifiable || o.value != "" {
				return Snort3
			}
			unused = true
		} else if strings.Contains(o.name, ".") || classicKeywords[o.name] {
			return Classic
		}
	}
	if unused { // as a sticky buffer, it would have nothing to apply to
		return Classic
	}
	return Undecided
}
