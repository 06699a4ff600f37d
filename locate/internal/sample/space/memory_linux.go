package space

import "golang.org/x/sys/unix"

// readMemory does not use /proc/PID/mem, which would also reach the registers of mapped devices.
func readMemory(pid int, addr uint64, into []byte) int {
	if len(into) == 0 {
		return 0
	}
	local := unix.Iovec{Base: &into[0]}
	local.SetLen(len(into))
	n, _ := unix.ProcessVMReadv(pid, []unix.Iovec{local}, []unix.RemoteIovec{{Base: uintptr(addr), Len: len(into)}}, 0)
	return max(n, 0)
}
