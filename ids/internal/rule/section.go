package rule

import (
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/pcre"
	"github.com/pinspot/pinspot/ids/internal/transform"
)

// MaxVariables is how many numbers one rule may extract.
const MaxVariables = 32

// A Section is the steps that one value of a buffer must pass, in order, with a cursor between them.
type Section struct {
	Steps      []Step
	Transforms []transform.Transform
	Buffer     *app.Buffer
	Way        app.Ways // in a rule with =>, that of a transaction's buffer
	Pick       Pick
	IfAbsent   bool // it passes if the buffer never comes; without steps, only then
	Option     Option
}

// A Pick says which values of a list must pass. The zero value asks for any one.
type Pick struct {
	All   bool
	Place int32 // from 1 or, counting back, from -1
}

// Among returns all the values, or the one at the place if there is one.
func (p Pick) Among(values [][]byte) [][]byte {
	at := int(p.Place) - 1
	switch {
	case p.All:
		return values
	case p.Place < 0:
		at = len(values) + int(p.Place)
	}
	if at < 0 || at >= len(values) {
		return nil
	}
	return values[at : at+1]
}

// NeedsAll reports whether the section could pass on the start of a buffer and fail on the whole.
func (s *Section) NeedsAll() bool {
	return slices.ContainsFunc(s.Steps, func(step Step) bool {
		isBounded := step.Kind == Content && step.Length.Value > 0 && !step.AtEnd
		return step.Negated && !isBounded || step.AtEnd || step.Kind == Size || step.Kind == InSet || step.Kind == Regex && step.Regex.SeesEnd
	})
}

// A Place names a step of a rule. The zero value names none.
type Place struct {
	Option     Option
	Start, End int // of the part of its content that is meant
}

// A StepKind says what a step does.
type StepKind uint8

// The kinds of step.
const (
	Content StepKind = iota
	Regex
	Size    // of the buffer, or of what follows the cursor
	Integer // the value of an integer field
	Custom  // a protocol's own test of the whole value
	DataAt  // there is a byte at Offset
	ByteTest
	ByteJump
	ByteExtract
	ByteMath
	Entropy // of the Length bytes at Offset
	ASN1    // an element from Offset on is faulty
	Element // of BER, at the cursor
	InSet   // the whole value is in a dataset
	Base64  // the steps after it see the decoded Length bytes at Offset
)

// A Step is one payload keyword with its modifiers.
type Step struct {
	Kind       StepKind
	Negated    bool
	Relative   bool // Offset counts from the cursor
	IgnoreCase bool
	AtEnd      bool
	Retry      bool // if a later step fails, a later match of this one may help
	Option     Option

	Offset  Number
	Length  Number // of the window that follows Offset; none if zero
	Literal []byte // in lower case with IgnoreCase
	Regex   *pcre.Regex
	Size    *Comparison
	Values  []Comparison // of an integer, which must pass one of them or, if Negated, none
	Read    *Read
	Test    func(value []byte) bool

	*Particulars // nil unless its kind has some, or it captures
}

// Particulars are what few steps have.
type Particulars struct {
	Captures []Capture
	Entropy  EntropyTest
	ASN1     ASN1Test
	Element  ElementStep
	Set      *SetUse
}

// isOfWhole reports whether the step tests a value as a whole, and at no place.
func (s *Step) isOfWhole() bool {
	return s.Kind == Size || s.Kind == Integer || s.Kind == Custom || s.Kind == Entropy || s.Kind == InSet
}

// MovesCursor reports whether later relative steps count from this one.
func (s *Step) MovesCursor() bool {
	return !s.Negated && !s.isOfWhole() && s.Kind != DataAt && s.Kind != ByteTest && s.Kind != ASN1
}

// A Number is a constant, or a value that an earlier step extracted.
type Number struct {
	Value    int32
	Variable uint8 // from 1
}

// A Read says how a byte_ keyword gets a number from the Length bytes at Offset, and what it does with it.
type Read struct {
	Text         bool
	Base         uint8 // of text; 0 takes it from the prefix, as C does
	LittleEndian bool
	AsDeclared   bool // the byte order is the one that the sender has declared for the buffer
	Mask         uint64
	Multiplier   uint64
	Align        uint64

	Operator Operator
	Operand  uint64
	Variable uint8 // stands in for Operand
	Result   uint8

	FromStart, FromEnd bool
	PostOffset         int32
}

// markRetries finds the searches that are worth resuming.
func (s *Section) markRetries() {
	depends := false
	for i := len(s.Steps) - 1; i > 0; i-- {
		step, before := &s.Steps[i], &s.Steps[i-1]
		// What is nowhere after one match is nowhere after a later one either.
		openEnded := step.Kind == Content && !step.Negated && step.Length == Number{} && step.Offset.Variable == 0
		if step.MovesCursor() {
			depends = step.Relative && (!openEnded || before.Kind != Content || before.Negated)
		} else {
			depends = depends || step.Relative
		}
		before.Retry = depends
	}
}
