package translate

import (
	"errors"
	"math/bits"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

// Source is the process whose code is translated.
type Source interface {
	// CodeAt describes the code around addr, unless that is not executable.
	CodeAt(addr uint64) (Code, bool)
	// Read returns the bytes of a range, or as many of the first as can be read.
	Read(object.Range) []byte
}

// Code is a stretch of executable memory.
type Code struct {
	object.Range
	// IsMutable means that it can change without a system call, so each block checks its own bytes.
	IsMutable bool
	Graph     *controlflow.Graph // of the function at the address asked for; nil to fold it into its caller
	File      *object.File       // nil for generated code
	Bias      uint64             // from the addresses of File and Graph to the process's
}

// The errors of Cache.Enter.
var (
	// ErrNoCode means that the processor is expected to fault at the address.
	ErrNoCode = errors.New("no valid instruction")
	// ErrNeedsGS and ErrFarJump mean that the thread cannot be followed any further.
	ErrNeedsGS = errors.New("it uses the GS segment, which the tracer needs for itself")
	ErrFarJump = errors.New("it changes its code segment")
)

// maxInstructions keeps a record within what may spill over the end of a buffer.
const maxInstructions = 48

// A reader cuts blocks out of one stretch of code, while the process's memory is taken as fixed.
type reader struct {
	Code
	source Source
	pages  map[uint64][]byte // each with the start of the next
	insts  []x86.Inst
}

func (r *reader) bytesAt(addr uint64) []byte {
	start := addr &^ (pageSize - 1)
	page, ok := r.pages[start]
	if !ok {
		page = r.source.Read(object.Range{Start: start, End: start + pageSize + x86.MaxLen})
		r.pages[start] = page
	}
	return page[min(int(addr-start), len(page)):]
}

// isNear reports whether code at addr belongs with that at origin.
func (r *reader) isNear(addr, origin uint64) bool {
	if r.Graph != nil {
		return r.Contains(addr) && r.Graph.BlockAt(addr-r.Bias) != nil
	}
	return r.Contains(addr) && addr-origin+pageSize < 2*pageSize
}

// scopeAt returns the scope of addr, whether addr is its header, and the end of its basic block.
func (r *reader) scopeAt(addr uint64) (scope *controlflow.Scope, isHeader bool, end uint64) {
	if r.Graph == nil {
		return nil, false, r.End
	}
	block := r.Graph.BlockAt(addr - r.Bias)
	if block == nil {
		return nil, false, addr + 1
	}
	scope = block.Scope
	return scope, scope != nil && scope.IsLoop() && scope.Header == addr-r.Bias, min(block.End()+r.Bias, r.End)
}

// read decodes the block at addr into r.insts.
func (r *reader) read(addr uint64) (*block, error) {
	b := &block{isMutable: r.IsMutable}
	b.Start, b.End, b.File, b.Bias = addr, addr, r.File, r.Bias
	var limit uint64
	b.Scope, b.IsHeader, limit = r.scopeAt(addr)

	r.insts = r.insts[:0]
	for free := spareRegisters; ; {
		code := r.bytesAt(b.End)
		in, err := x86.Decode(code, b.End)
		if err = refusal(&in, err); err != nil && len(r.insts) == 0 {
			return nil, err
		}
		if free &^= in.Mentions(); err != nil || bits.OnesCount16(uint16(free)) < 2 {
			break
		}
		r.insts, b.Code, b.End = append(r.insts, in), append(b.Code, code[:in.Len]...), in.End()
		if b.End >= r.End || len(r.insts) == maxInstructions || r.endsBlock(&in) {
			break
		}
		if b.End >= limit {
			scope, isHeader, end := r.scopeAt(b.End)
			if limit = end; scope != b.Scope || isHeader {
				break
			}
		}
	}
	b.Instructions, b.Ending = uint16(len(r.insts)), endingOf(&r.insts[len(r.insts)-1])
	return b, nil
}

func refusal(in *x86.Inst, decodeErr error) error {
	switch {
	case decodeErr != nil:
		return ErrNoCode
	case in.Class == x86.SetsGSBase, in.Mem.Segment == x86.GS && (in.Access != 0 || in.Class == x86.String):
		return ErrNeedsGS
	case in.Flow == x86.Far:
		return ErrFarJump
	}
	return nil
}

func (r *reader) endsBlock(in *x86.Inst) bool {
	if in.Flow == x86.Branch {
		// Compilers put the likelier way straight after a forward branch. Fewer, longer records are
		// quicker to read.
		return in.Target <= in.Addr || in.IsCountedBranch() || in.IsTransactionBegin() || r.IsMutable
	}
	mayRewriteNext := r.IsMutable && (in.Access&x86.Write != 0 && in.Mem.Base != x86.RSP || in.Class == x86.String)
	return in.Flow != x86.Next || in.Class == x86.Gather || mayRewriteNext
}
