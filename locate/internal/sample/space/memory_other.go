//go:build !linux

package space

func readMemory(int, uint64, []byte) int { return 0 }
