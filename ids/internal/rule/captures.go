package rule

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unique"

	"github.com/pinspot/pinspot/ids/internal/pcre"
)

// A Keeper is where a text from a match is kept.
type Keeper uint8

// The keepers.
const (
	InFlow Keeper = iota + 1
	InPacket
	InAlert
)

var keepers = map[string]Keeper{"flow": InFlow, "pkt": InPacket, "alert": InAlert}

// A Capture keeps a group of a regular expression.
type Capture struct {
	Keeper    Keeper
	Name      Name
	Group     int
	NameGroup int // if it is set, what that group has taken is the name
}

// A Captured is a text that a match has brought.
type Captured struct {
	Keeper Keeper
	Name   Name
	Text   string
	IsJSON bool
}

// A TextTest asks that a captured text hold a literal.
type TextTest struct {
	Keeper  Keeper
	Name    Name
	Literal string
	Option  Option
}

var (
	captureList  = regexp.MustCompile(`/[a-zA-Z]*(\s*,\s*)(?:flow|pkt|alert):`)
	captureGroup = regexp.MustCompile(`\(\?P<((flow|pkt|alert)_(\w+))>`)
)

// cutCaptures parts "/pattern/flags" from the names that may follow, and reports whether anything is captured.
func cutCaptures(text string) (expression, names string, captures bool) {
	if strings.Contains(text, ":") {
		if at := captureList.FindStringSubmatchIndex(text); at != nil {
			return text[:at[2]], text[at[3]:], true
		}
	}
	return text, "", strings.Contains(text, "(?P<") && captureGroup.MatchString(text)
}

// parseCaptures gives the groups their names in order. Without a list, groups such as (?P<flow_x>…) name themselves.
func parseCaptures(re *pcre.Regex, pattern, names string) (captures []Capture, err error) {
	if names == "" {
		for _, found := range captureGroup.FindAllStringSubmatch(pattern, -1) {
			if group := re.GroupNamed(found[1]); group > 0 {
				captures = append(captures, Capture{Keeper: keepers[found[2]], Name: TextVariable.Named(found[3]), Group: group})
			}
		}
		return captures, nil
	}
	list := arguments(names)
	if len(list) > re.Groups() {
		return nil, fmt.Errorf("there are more names to capture into than groups, of which there are %d", re.Groups())
	}
	for i, item := range list {
		keeper, name, _ := strings.Cut(item, ":")
		capture := Capture{Keeper: keepers[keeper], Name: TextVariable.Named(name), Group: i + 1}
		followsKey := i > 0 && list[i-1] == "pkt:key"
		switch {
		case capture.Keeper == 0 || name == "":
			return nil, fmt.Errorf("%q is not flow:NAME, pkt:NAME or alert:NAME", item)
		case followsKey != (item == "pkt:value") || item == "pkt:key" && i == len(list)-1:
			return nil, errors.New("pkt:key and pkt:value come as a pair")
		case item == "pkt:key":
			continue
		case followsKey:
			capture.NameGroup = i
		}
		captures = append(captures, capture)
	}
	return captures, nil
}

// textTest returns the keyword that looks for a content in what was captured.
func textTest(keeper Keeper) keyword {
	return valued(func(p *parser, value string) error {
		name, content, _ := strings.Cut(value, ",")
		literal, err := decodeContent(unquoted(strings.TrimSpace(content)))
		if err != nil {
			return fmt.Errorf("%s takes a name and a content: %w", p.keyword, err)
		}
		p.TextTests = append(p.TextTests, TextTest{keeper, TextVariable.Named(strings.TrimSpace(name)), string(literal), p.option})
		return nil
	})
}

// A VariableKind keeps apart the names of bits, numbers and texts.
type VariableKind string

// The kinds. Each is how its names start, which a bit's cannot.
const (
	BitVariable     VariableKind = ""
	NumberVariable  VariableKind = "flowint "
	TextVariable    VariableKind = "flowvar "
	EntropyVariable VariableKind = "entropy "
)

// Named returns the name of a variable of the kind.
func (k VariableKind) Named(name string) Name { return unique.Make(string(k) + name) }

// KindOf returns the kind of a variable, and its name as rules have it.
func KindOf(name Name) (_ VariableKind, plain string) {
	for _, kind := range [...]VariableKind{NumberVariable, TextVariable, EntropyVariable} {
		if plain, ok := strings.CutPrefix(name.Value(), string(kind)); ok {
			return kind, plain
		}
	}
	return BitVariable, name.Value()
}
