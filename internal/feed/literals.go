package feed

import (
	"regexp/syntax"
	"slices"
	"unicode"
)

const (
	// maxLiterals is enough for a few names in a few folders, and too few for a class such as [a-z].
	maxLiterals = 16
	// maxExpressionSize is several times the longest path.
	maxExpressionSize = 4096
)

// literalsOf returns the strings that a regular expression stands for, or nil if they are many.
// Anchors are dropped, and a lone dot is taken for the dot that its author forgot to escape.
func literalsOf(expression string) []string {
	if len(expression) > maxExpressionSize {
		return nil
	}
	tree, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return nil
	}
	return expand(tree)
}

func expand(tree *syntax.Regexp) (literals []string) {
	switch tree.Op {
	case syntax.OpEmptyMatch, syntax.OpBeginText, syntax.OpEndText:
		return []string{""}
	case syntax.OpAnyCharNotNL:
		return []string{"."}
	case syntax.OpLiteral:
		return expandLiteral(tree)
	case syntax.OpCharClass:
		return expandClass(tree.Rune)
	case syntax.OpCapture:
		return expand(tree.Sub[0])
	case syntax.OpQuest:
		return union([]string{""}, expand(tree.Sub[0]))
	case syntax.OpAlternate:
		return fold(tree.Sub, union)
	case syntax.OpConcat:
		return fold(tree.Sub, product)
	}
	return nil
}

// expandLiteral undoes the parser's folding of [Tt] into one letter.
func expandLiteral(tree *syntax.Regexp) []string {
	if tree.Flags&syntax.FoldCase == 0 {
		return []string{string(tree.Rune)}
	}
	literals := []string{""}
	for _, r := range tree.Rune {
		literals = product(literals, slices.Compact([]string{string(unicode.ToUpper(r)), string(unicode.ToLower(r))}))
	}
	return literals
}

func expandClass(ranges []rune) (literals []string) {
	for bounds := range slices.Chunk(ranges, 2) {
		if len(literals)+int(bounds[1]-bounds[0]) >= maxLiterals {
			return nil
		}
		for r := bounds[0]; r <= bounds[1]; r++ {
			literals = append(literals, string(r))
		}
	}
	return literals
}

func fold(trees []*syntax.Regexp, combine func(a, b []string) []string) []string {
	literals := expand(trees[0])
	for _, tree := range trees[1:] {
		literals = combine(literals, expand(tree))
	}
	return literals
}

func union(a, b []string) []string {
	if a == nil || b == nil || len(a)+len(b) > maxLiterals {
		return nil
	}
	return append(a, b...)
}

func product(heads, tails []string) (literals []string) {
	if len(heads)*len(tails) > maxLiterals {
		return nil
	}
	for _, head := range heads {
		for _, tail := range tails {
			literals = append(literals, head+tail)
		}
	}
	return literals
}
