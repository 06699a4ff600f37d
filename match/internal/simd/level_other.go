//go:build !amd64 || purego

package simd

func vectorLevels() []Level { return nil }
