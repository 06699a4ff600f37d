package launch

import (
	"debug/elf"
	"encoding/binary"
	"io"
	"os"
	"reflect"
	"sync"
)

// Before any of our code runs, Go's runtime replaces the handlers that the process was started with,
// and unblocks signals. No API tells what it found, but these variables of its own keep it.
const (
	handlersSymbol = "runtime.fwdSig"
	maskSymbol     = "runtime.initSigmask"
)

// inherited returns the state that this process was started with. It reads the variables as a
// debugger would, so in a program without a symbol table the state is empty.
var inherited = sync.OnceValue(func() (state signalState) {
	variables := ownVariables()
	var handlers [lastSignal + 1]uint64
	var blocked uint64
	memory, err := os.Open("/proc/self/mem")
	if err != nil {
		return state
	}
	defer memory.Close() //nolint:errcheck // only read
	if !readVariable(memory, variables[handlersSymbol], &handlers) || !readVariable(memory, variables[maskSymbol], &blocked) {
		return state
	}
	state.blocked = blocked
	for number, handler := range handlers {
		if handler == ignoringHandler {
			state.ignored = append(state.ignored, number)
		}
	}
	return state
})

// ownVariables returns the two variables, at their addresses in this process.
func ownVariables() map[string]elf.Symbol {
	const anchorSymbol = "os.Getpid" // its address shows where the program was loaded
	program, err := elf.Open("/proc/self/exe")
	if err != nil {
		return nil
	}
	defer program.Close() //nolint:errcheck // only read
	symbols, _ := program.Symbols()
	found := map[string]elf.Symbol{}
	for _, symbol := range symbols {
		if symbol.Name == anchorSymbol || symbol.Name == handlersSymbol || symbol.Name == maskSymbol {
			found[symbol.Name] = symbol
		}
	}
	bias := uint64(reflect.ValueOf(os.Getpid).Pointer()) - found[anchorSymbol].Value
	for name, symbol := range found {
		symbol.Value += bias
		found[name] = symbol
	}
	return found
}

// readVariable refuses a variable of another size, as a later runtime may have.
func readVariable[T [lastSignal + 1]uint64 | uint64](memory io.ReaderAt, symbol elf.Symbol, into *T) bool {
	content := io.NewSectionReader(memory, int64(symbol.Value), int64(symbol.Size))
	return symbol.Size == uint64(binary.Size(into)) && binary.Read(content, binary.LittleEndian, into) == nil
}
