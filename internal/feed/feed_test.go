package feed

import (
	"fmt"
	"strings"
	"testing"
)

const md5 = "0123456789abcdef0123456789abcdef"

var doubtNames = [len(doubtTexts)]string{
	isMangled: "mangled", isEmptyHash: "empty hash", isBogon: "bogon", isLabelGuess: "label guess",
	isTitleGuess: "title guess", isHeaderGuess: "header guess", isSinkGuess: "sink guess", keepsCase: "case",
	isUnreadColumn: "unread column", isUnfitColumn: "unfit column", isUnreadKey: "unread key", hasNoValue: "no value",
	isNotForDetection: "to_ids", isWithdrawn: "withdrawn", isException: "exception", isContext: "context",
	isTooCommon: "common", isNotLiteral: "not literal", isConditional: "conditional", isOtherLanguage: "language",
	isNotUnderstood: "not understood", hidesIndicator: "hidden",
}

// read returns the entries of text as "value=label", then its doubts as "name@line" with a count; or the error.
func read(text string, options Options) string {
	var parts []string
	p := parser{options: options, feed: "f", add: func(e Entry) {
		parts = append(parts, strings.TrimSuffix(string(e.Value)+"="+e.Label, "="))
	}}
	err := p.parse([]byte(text))
	if err != nil {
		return err.Error()
	}
	for d, t := range p.doubts {
		if doubt(d) == isEmpty && t.count > 0 {
			parts = append(parts, "empty")
		} else if t.count > 0 {
			line := strings.TrimPrefix(strings.Split(t.first, ": ")[1], "line ")
			parts = append(parts, strings.TrimSuffix(fmt.Sprintf("%s@%sx%d", doubtNames[d], line, t.count), "x1"))
		}
	}
	return strings.Join(parts, " | ")
}

type example struct{ text, want string }

// check reads each example as it is and as Windows saves it.
func check(t *testing.T, examples []example) {
	t.Helper()
	for _, e := range examples {
		for _, text := range []string{e.text, strings.ReplaceAll(e.text, "\n", "\r\n")} {
			if got := read(text, Options{}); got != e.want {
				t.Errorf("%q\n got %s\nwant %s", text, got, e.want)
				break
			}
		}
	}
}

// fuzz holds the readers of some examples to having no panic and no empty entry.
func fuzz(f *testing.F, examples ...[]example) {
	for _, group := range examples {
		for _, e := range group {
			f.Add(e.text, "")
		}
	}
	f.Add("a,b\na.example,b.example\n", "2")
	f.Fuzz(func(t *testing.T, text, column string) {
		p := parser{options: Options{ValueColumn: column}, add: func(e Entry) {
			if len(e.Value) == 0 {
				t.Fatal("an empty indicator")
			}
		}}
		_ = p.parse([]byte(text))
	})
}

func FuzzLists(f *testing.F)      { fuzz(f, lists, lokiLists, refusals) }
func FuzzBlockLists(f *testing.F) { fuzz(f, hostsFiles, adblockLists, configurations, zones) }
func FuzzTables(f *testing.F)     { fuzz(f, tables, typedTables) }
func FuzzJSON(f *testing.F)       { fuzz(f, mispFeeds, stixFeeds, otherJSON) }
func FuzzOpenIOC(f *testing.F)    { fuzz(f, openIOCFeeds) }
