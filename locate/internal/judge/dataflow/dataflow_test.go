package dataflow_test

import (
	"math/rand/v2"
	"testing"

	"github.com/pinspot/pinspot/locate/internal/binary/lift"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
	"github.com/pinspot/pinspot/locate/internal/judge/dataflow"
)

const (
	page                     = 4096
	watched, results, locals = 1 << 30, 2 << 30, 3 << 30
	lines, rounds            = 8, 8
)

// The instructions of the tests. Each uses the address that it is given, whatever its operand says.
const (
	load, store         = "\x48\x8b\x07", "\x48\x89\x06" // mov rax, [rdi]; mov [rsi], rax
	chase, index        = "\x48\x8b\x00", "\xff\x04\x86" // mov rax, [rax]; inc dword [rsi+rax*4]
	addUp, addMemory    = "\x48\x01\xc3", "\x48\x01\x06" // add rbx, rax; add [rsi], rax
	addAtomically       = "\xf0\x48\x0f\xc1\x06"         // lock xadd [rsi], rax
	compare, isZero     = "\x48\x39\xc8", "\x48\x85\xc0" // cmp rax, rcx; test rax, rax
	compareWith100      = "\x48\x83\xf8\x64"
	branch, setBelow    = "\x75\x00", "\x0f\x92\xc2"
	keepLeast           = "\x48\x0f\x42\xc8"             // cmovb rcx, rax
	count, compareCount = "\x48\xff\xc3", "\x48\x39\xcb" // inc rbx; cmp rbx, rcx
	zero, prefetch      = "\x31\xc0", "\x0f\x18\x0f"     // xor eax, eax; prefetcht0 [rdi]
	push, pop           = "\x50", "\x58"
	addDouble           = "\xf2\x0f\x58\x07"     // addsd xmm0, [rdi]
	toDouble            = "\xf2\x48\x0f\x2a\xc8" // cvtsi2sd xmm1, rax
	addDoubles          = "\xf2\x0f\x58\xc1"     // addsd xmm0, xmm1
	compareBytes        = "\x66\x0f\x74\x07"     // pcmpeqb xmm0, [rdi]
	clearVector         = "\x66\x0f\xef\xc0"     // pxor xmm0, xmm0
	maskOfBytes         = "\x66\x0f\xd7\xc0"     // pmovmskb eax, xmm0
	rdtsc               = "\x0f\x31"
	keepStart           = "\x49\x89\xc0" // mov r8, rax
	subtractStart       = "\x4c\x29\xc0" // sub rax, r8
)

// A path is some instructions that ran.
type path struct {
	steps  []dataflow.Step
	window uint64
}

func (p *path) at(addr uint64, code string) {
	in, err := x86.Decode([]byte(code), 0)
	if err != nil {
		return
	}
	var ops lift.Ops
	ops.Lift(&in)
	step := dataflow.Step{Instruction: dataflow.Describe(&in, ops), Addr: addr, Window: p.window, IsLocal: addr == locals}
	if in.Class == x86.Timer {
		step.ReadsTimer = true
		p.window++
	}
	p.steps = append(p.steps, step)
}

func (p *path) run(codes ...string) {
	for _, code := range codes {
		p.at(0, code)
	}
}

func (p *path) follow() *dataflow.Flow {
	return dataflow.Follow(p.steps, func(addr uint64) bool { return addr-watched < lines*page })
}

func TestFatesOfValues(t *testing.T) {
	for name, test := range map[string]struct {
		each func(p *path, line uint64)
		want dataflow.Fate
	}{
		"overwritten in its register": {func(p *path, line uint64) { p.at(line, load); p.run(zero, isZero, branch) }, dataflow.Dropped},
		"left in a sink":              {func(p *path, line uint64) { p.at(line, load); p.at(results, store) }, dataflow.Folded},
		"copied out":                  {func(p *path, line uint64) { p.at(line, load); p.at(results+line%results/page*8, store) }, dataflow.Used},
		"followed to the next":        {func(p *path, line uint64) { p.at(line, chase); p.run(isZero, branch) }, dataflow.Chased},
		"followed elsewhere":          {func(p *path, line uint64) { p.at(line, load); p.at(results, chase) }, dataflow.Used},
		"followed and counted": {func(p *path, line uint64) {
			p.at(line, chase)
			p.run(isZero, branch, count)
		}, dataflow.Folded},
		"followed up to a bound": {func(p *path, line uint64) {
			p.at(line, chase)
			p.run(isZero, branch, count, compareCount, branch)
		}, dataflow.Chased},
		"searched":                 {func(p *path, line uint64) { p.at(line, chase); p.run(isZero, branch, compare, branch) }, dataflow.Folded},
		"summed":                   {func(p *path, line uint64) { p.at(line, load); p.run(addUp) }, dataflow.Folded},
		"summed in memory":         {func(p *path, line uint64) { p.at(line, load); p.at(results, addMemory) }, dataflow.Folded},
		"summed as floating point": {func(p *path, line uint64) { p.at(line, addDouble) }, dataflow.Folded},
		"compared with a key":      {func(p *path, line uint64) { p.at(line, load); p.run(compare, branch) }, dataflow.Used},
		"compared after a call": {func(p *path, line uint64) {
			p.at(line, load)
			p.at(locals, push)
			p.run(zero)
			p.at(locals, pop)
			p.run(compare, branch)
		}, dataflow.Used},
		"compared as a string": {func(p *path, line uint64) {
			p.run(clearVector)
			p.at(line, compareBytes)
			p.run(maskOfBytes, isZero, branch)
		}, dataflow.Used},
		"prefetched": {func(p *path, line uint64) { p.at(line, prefetch) }, dataflow.Prefetched},
		"written":    {func(p *path, line uint64) { p.at(line, store) }, dataflow.Overwritten},
	} {
		var p path
		for i := range uint64(lines) {
			test.each(&p, watched+i*page)
		}
		fates := dataflow.FatesOf(p.follow().Accesses)
		if fates.Total() != lines || fates[test.want] < lines-1 { // the last link leads nowhere
			t.Errorf("%s: got %v, want all of fate %d", name, fates, test.want)
		}
	}
}

func TestFatesOfTimes(t *testing.T) {
	for name, test := range map[string]struct {
		keep         func(p *path, round uint64)
		sure, likely bool
	}{
		"summed":                   {func(p *path, _ uint64) { p.run(addUp) }, true, true},
		"summed in memory":         {func(p *path, _ uint64) { p.at(results, addMemory) }, true, true},
		"summed atomically":        {func(p *path, _ uint64) { p.at(results, addAtomically) }, true, true},
		"summed as floating point": {func(p *path, _ uint64) { p.run(toDouble, addDoubles) }, true, true},
		"counted in a histogram":   {func(p *path, _ uint64) { p.run(compareWith100, branch, index) }, true, true},
		"the least":                {func(p *path, _ uint64) { p.run(compare, keepLeast) }, false, true},
		"summed, beside the worst": {func(p *path, _ uint64) { p.run(addUp, compare, branch) }, false, true},
		"summed and thresholded":   {func(p *path, _ uint64) { p.run(addUp, compareWith100, branch) }, false, false},
		"summed, and hits counted": {func(p *path, _ uint64) { p.run(addUp, compare, setBelow) }, false, false},
		"printed":                  {func(p *path, _ uint64) { p.run(chase) }, false, false},
		"stored":                   {func(p *path, _ uint64) { p.at(results, store) }, false, false},
		"summed for each set":      {func(p *path, round uint64) { p.at(results+round%4*8, addMemory) }, false, false},
	} {
		var p path
		var windows []uint64
		for round := range uint64(rounds) {
			p.run(rdtsc, keepStart)
			windows = append(windows, p.window)
			p.run(rdtsc, subtractStart)
			test.keep(&p, round)
		}
		got := p.follow().Summaries(windows)
		if got.Sure > rounds/2 != test.sure || got.Likely > rounds/2 != test.likely {
			t.Errorf("%s: got %+v of %d", name, got, rounds)
		}
	}
}

func TestAnyInstructionsAreFollowed(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var p path
	for range 50_000 {
		code := []byte([]string{"", "\x0f", "\x66\x0f", "\x48", "\xc5", "\xc4", "\x62"}[random.IntN(7)])
		for len(code) < x86.MaxLen {
			code = append(code, byte(random.Uint32()))
		}
		p.at([]uint64{0, watched, watched + page, results, locals, ^uint64(0)}[random.IntN(6)], string(code))
	}
	flow := p.follow()
	if len(flow.Accesses) == 0 || dataflow.FatesOf(flow.Accesses).Total() != uint64(len(flow.Accesses)) {
		t.Errorf("got %d accesses", len(flow.Accesses))
	}
}
