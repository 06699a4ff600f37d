package filter

import (
	"errors"
	"fmt"
	"strconv"

	"golang.org/x/net/bpf"
)

var relations = map[string]bpf.JumpTest{
	"=": bpf.JumpEqual, "==": bpf.JumpEqual, "!=": bpf.JumpNotEqual,
	"<": bpf.JumpLessThan, "<=": bpf.JumpLessOrEqual, ">": bpf.JumpGreaterThan, ">=": bpf.JumpGreaterOrEqual,
}

// operators have their precedence, from the loosest.
var operators = map[string]struct {
	op         bpf.ALUOp
	precedence int
}{
	"|": {bpf.ALUOpOr, 1}, "&": {bpf.ALUOpAnd, 2}, "<<": {bpf.ALUOpShiftLeft, 3}, ">>": {bpf.ALUOpShiftRight, 3},
	"+": {bpf.ALUOpAdd, 4}, "-": {bpf.ALUOpSub, 4}, "*": {bpf.ALUOpMul, 5}, "/": {bpf.ALUOpDiv, 5},
}

var namedNumbers = map[string]constant{
	"tcpflags": 13, "tcp-fin": 0x01, "tcp-syn": 0x02, "tcp-rst": 0x04, "tcp-push": 0x08,
	"tcp-ack": 0x10, "tcp-urg": 0x20, "tcp-ece": 0x40, "tcp-cwr": 0x80,
	"icmptype": 0, "icmpcode": 1, "icmp-echoreply": 0, "icmp-unreach": 3, "icmp-redirect": 5, "icmp-echo": 8, "icmp-timxceed": 11,
	"icmp6type": 0, "icmp6code": 1, "icmp6-echo": 128, "icmp6-echoreply": 129,
}

// startsComparison looks for a relation outside all brackets, before the term ends.
func (p *parser) startsComparison() bool {
	depth := 0
	for _, word := range p.words[p.at:] {
		_, isRelation := relations[word]
		switch word {
		case "(", "[":
			depth++
		case ")", "]":
			depth--
		case "and", "or", "&&", "||":
			return false
		}
		if isRelation || depth < 0 {
			return isRelation && depth == 0
		}
	}
	return false
}

func (p *parser) comparison() (condition, error) {
	p.guard = nil
	left, err := p.arithmetic(0)
	if err != nil {
		return nil, err
	}
	relation, ok := relations[p.peek()]
	if !ok {
		return nil, errors.New("it is not an operator that is supported")
	}
	p.at++
	right, err := p.arithmetic(0)
	return append(p.guard, comparison{left, relation, right}), err
}

// arithmetic takes the operators that bind tighter than a precedence.
func (p *parser) arithmetic(above int) (number, error) {
	left, err := p.operand()
	for err == nil {
		operator := operators[p.peek()]
		if operator.precedence <= above {
			return left, nil
		}
		p.at++
		var right number
		right, err = p.arithmetic(operator.precedence)
		if err == nil {
			err = checkOperand(operator.op, right)
		}
		left = operation{left, operator.op, right}
	}
	return nil, err
}

func checkOperand(op bpf.ALUOp, right number) error {
	const wordBits = 32
	value, isConstant := right.(constant)
	switch {
	case op == bpf.ALUOpDiv && isConstant && value == 0:
		return errors.New("the division before this is by zero")
	case (op == bpf.ALUOpShiftLeft || op == bpf.ALUOpShiftRight) && (!isConstant || value >= wordBits):
		return errors.New("the shift before this must be by a number below 32")
	}
	return nil
}

func (p *parser) operand() (number, error) {
	p.depth++
	defer func() { p.depth-- }()
	named, isNamed := namedNumbers[p.peek()]
	switch {
	case p.depth > deepestNesting:
		return nil, errTooDeep
	case p.accept("("):
		inner, err := p.arithmetic(0)
		if err != nil {
			return nil, err
		}
		return inner, p.expect(")")
	case p.accept("len"):
		return length, nil
	case p.ahead(1) == "[":
		return p.field()
	case isNamed:
		p.at++
		return named, nil
	}
	value, err := p.unsigned(32)
	return constant(value), err
}

// unsigned takes a number as C writes it.
func (p *parser) unsigned(bits int) (uint32, error) {
	value, err := strconv.ParseUint(p.peek(), 0, bits)
	if err != nil {
		return 0, fmt.Errorf("a number from 0 to %d must come here", uint64(1)<<bits-1)
	}
	p.at++
	return uint32(value), nil
}

// field takes the likes of tcp[13] and ip[2:2].
func (p *parser) field() (number, error) {
	protocol, isKnown := protocols[p.peek()]
	if !isKnown {
		return nil, errUnsupported
	}
	p.at += 2
	p.guard = append(p.guard, protocol.present)
	if protocol.layer == inTransport {
		p.guard = append(p.guard, hasTransportHeader)
	}
	offset, err := p.arithmetic(0)
	if err != nil {
		return nil, err
	}
	const largestOffset = 1 << 16 // the kernel has other meanings for those far beyond
	if value, isConstant := offset.(constant); isConstant && value > largestOffset {
		return nil, errors.New("the offset before this is beyond any packet")
	}
	f := field{protocol.layer, offset, 1}
	if p.accept(":") {
		f.size = map[string]int{"1": 1, "2": 2, "4": 4}[p.peek()]
		if f.size == 0 {
			return nil, errors.New("a size is 1, 2 or 4")
		}
		p.at++
	}
	return f, p.expect("]")
}
