package proto

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// sharedPackages serve every protocol.
var sharedPackages = []string{"app", "flow", "detect", "inspect", "rule", "ruleset", "policy", "eve", "engine", "limit"}

// word takes identifiers apart too: newHTTPRecord has new, HTTP and Record.
var word = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)

func wordsOf(text string) []string {
	text = regexp.MustCompile(`([A-Z])([A-Z][a-z])`).ReplaceAllString(text, "$1 $2")
	return strings.Fields(strings.ToLower(strings.Join(word.FindAllString(text, -1), " ")))
}

// protocolWords returns the first word of each protocol's names, and of its buffers' names.
func protocolWords() (words []string) {
	for _, p := range Table.Protocols {
		if !p.Known() {
			continue
		}
		names := append([]string{p.Name}, p.Aliases...)
		for _, buffer := range p.Buffers {
			names = append(names, buffer.Name)
		}
		for _, name := range names {
			words = append(words, wordsOf(name)[0])
		}
	}
	return slices.DeleteFunc(words, func(word string) bool { return word == "pop" }) // as from a heap
}

func TestSharedPackagesNameNoProtocol(t *testing.T) {
	banned := protocolWords()
	isBanned := func(w string) bool { return slices.Contains(banned, w) }
	if !slices.ContainsFunc(wordsOf("newHTTPRecord"), isBanned) {
		t.Fatal("the search finds nothing")
	}
	for _, name := range sharedPackages {
		paths, err := filepath.Glob(filepath.Join("..", name, "*.go"))
		if err != nil || len(paths) == 0 {
			t.Fatalf("%s has no source: %v", name, err)
		}
		for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
			source, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			for _, found := range wordsOf(string(source)) {
				if isBanned(found) {
					t.Errorf("%s names %s", path, found)
				}
			}
		}
	}
}

func TestEveryFolderIsInTheTableAndHasTests(t *testing.T) {
	folders, err := os.ReadDir(".")
	if err != nil {
		t.Fatal(err)
	}
	for _, folder := range folders {
		if !folder.IsDir() || folder.Name() == "prototest" {
			continue
		}
		isItsFolder := func(p *app.Protocol) bool { return strings.HasPrefix(p.Name, folder.Name()) }
		if !slices.ContainsFunc(Table.Protocols, isItsFolder) {
			t.Errorf("the table lacks %s", folder.Name())
		}
		if tests, _ := filepath.Glob(filepath.Join(folder.Name(), "*_test.go")); len(tests) == 0 {
			t.Errorf("%s has no tests", folder.Name())
		}
	}
}
