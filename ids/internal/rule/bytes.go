package rule

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// number parses a constant, or the name of a variable that the rule has extracted.
func (p *parser) number(text string) (Number, error) {
	if at := slices.Index(p.extracted, text); at >= 0 {
		return Number{Variable: uint8(at + 1)}, nil
	}
	n, err := signed(text)
	if err != nil {
		err = fmt.Errorf("%q is neither a number nor a variable of this rule", text)
	}
	return Number{Value: n}, err
}

func (p *parser) declare(name string) (uint8, error) {
	if len(p.extracted) == MaxVariables {
		return 0, fmt.Errorf("a rule may have %d variables", MaxVariables)
	}
	if _, err := signed(name); err == nil || name == "" {
		return 0, fmt.Errorf("%q is not a name", name)
	}
	if !slices.Contains(p.extracted, name) {
		p.extracted = append(p.extracted, name)
	}
	return uint8(slices.Index(p.extracted, name) + 1), nil
}

// operand sets what a number is compared or combined with. A leading 0 means octal, as in C.
func (p *parser) operand(read *Read, text string) (err error) {
	read.Variable = uint8(slices.Index(p.extracted, text) + 1)
	if read.Variable == 0 {
		read.Operand, err = strconv.ParseUint(text, 0, 64)
		if err != nil {
			return fmt.Errorf("%q is neither a number nor a variable of this rule", text)
		}
	}
	return nil
}

var bases = map[string]uint8{"oct": 8, "dec": 10, "hex": 16}

// newRead parses what the byte_ keywords share: how many bytes, where, and the optional arguments.
func (p *parser) newRead(kind StepKind, count, offset string, optional []string) (step Step, err error) {
	read := &Read{Multiplier: 1, Align: 1}
	step = Step{Kind: kind, Read: read}
	var countErr, offsetErr error
	step.Length, countErr = p.number(count)
	step.Offset, offsetErr = p.number(offset)
	err = cmp.Or(countErr, offsetErr)
	for name, argument := range settings(optional) {
		err = cmp.Or(err, readArgument(&step, name, strings.ToLower(argument)))
	}
	const maxBinary, maxDigits = 8, 23
	switch size := step.Length; {
	case err != nil:
		return step, err
	case size.Value < 0 || size.Value > maxDigits || size.Value > maxBinary && !read.Text || size == Number{} && kind != ByteJump && !read.Text:
		return step, fmt.Errorf("a number has 1 to %d bytes, or up to %d as a string", maxBinary, maxDigits)
	case read.Base != 0 && !read.Text:
		return step, errors.New(`a base needs "string"`)
	case read.AsDeclared && (read.Text || read.LittleEndian):
		return step, errors.New("dce takes the byte order from the traffic, so it excludes string and little")
	case read.FromStart && read.FromEnd:
		return step, errors.New("from_beginning and from_end exclude each other")
	}
	return step, nil
}

func readArgument(step *Step, name, argument string) (err error) {
	switch read, isJump := step.Read, step.Kind == ByteJump; {
	case name == "relative":
		step.Relative = true
	case name == "big" || name == "little":
		read.LittleEndian = name == "little"
	case name == "endian" && (argument == "big" || argument == "little"):
		read.LittleEndian = argument == "little"
	case name == "dce" || name == "endian" && argument == "dce":
		read.AsDeclared = true
	case name == "string" && (argument == "" || bases[argument] != 0):
		read.Text, read.Base = true, cmp.Or(bases[argument], read.Base)
	case bases[name] != 0:
		read.Base = bases[name]
	case name == "bitmask":
		read.Mask, err = unsigned(argument, 64)
	case name == "multiplier" && step.Kind != ByteTest:
		read.Multiplier, err = unsigned(argument, 16)
	case name == "align" && isJump:
		read.Align = 4
	case name == "align" && step.Kind == ByteExtract && (argument == "2" || argument == "4"):
		read.Align = uint64(argument[0] - '0')
	case name == "from_beginning" && isJump:
		read.FromStart = true
	case name == "from_end" && isJump:
		read.FromEnd = true
	case name == "post_offset" && isJump:
		read.PostOffset, err = signed(argument)
	default:
		err = unknownArgument(strings.TrimSpace(name + " " + argument))
	}
	return err
}

func (p *parser) byteTest(value string) error {
	list := arguments(value)
	if len(list) < 4 {
		return errors.New("byte_test takes a count, an operator, a value and an offset")
	}
	step, err := p.newRead(ByteTest, list[0], list[3], list[4:])
	if err != nil {
		return err
	}
	var symbol string
	symbol, step.Negated = cutNegation(list[1])
	switch symbol {
	case "&":
		step.Read.Operator = And
	case "^":
		step.Read.Operator = Xor
	default:
		step.Read.Operator = comparisons[cmp.Or(symbol, "=")]
		if step.Read.Operator == 0 {
			return fmt.Errorf("%q is not an operator", list[1])
		}
	}
	return cmp.Or(p.operand(step.Read, list[2]), p.add(step))
}

func (p *parser) byteJump(value string) error {
	list := arguments(value)
	if len(list) < 2 {
		return errors.New("byte_jump takes a count and an offset")
	}
	step, err := p.newRead(ByteJump, list[0], list[1], list[2:])
	return cmp.Or(err, p.add(step))
}

func (p *parser) byteExtract(value string) error {
	list := arguments(value)
	if len(list) < 3 {
		return errors.New("byte_extract takes a count, an offset and a name")
	}
	step, err := p.newRead(ByteExtract, list[0], list[1], list[3:])
	if err != nil {
		return err
	}
	step.Read.Base = cmp.Or(step.Read.Base, 10)
	step.Read.Result, err = p.declare(list[2])
	return cmp.Or(err, p.add(step))
}

func (p *parser) byteMath(value string) error {
	given := map[string]string{"bytes": "", "offset": "", "oper": "", "rvalue": "", "result": ""}
	var optional []string
	for name, argument := range settings(arguments(value)) {
		if _, isRequired := given[name]; isRequired {
			given[name] = argument
		} else {
			optional = append(optional, name+" "+argument)
		}
	}
	step, err := p.newRead(ByteMath, given["bytes"], given["offset"], optional)
	step.Read.Operator = arithmetic[given["oper"]]
	if step.Read.Operator == 0 {
		return errors.New("byte_math takes bytes, offset, oper (one of + - * / << >>), rvalue and result")
	}
	if err := cmp.Or(err, p.operand(step.Read, given["rvalue"])); err != nil {
		return err
	}
	step.Read.Base = cmp.Or(step.Read.Base, 10)
	step.Read.Result, err = p.declare(given["result"])
	return cmp.Or(err, p.add(step))
}
