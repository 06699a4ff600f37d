//go:build !(amd64 || arm64) || purego

package simd

func vectorLevels() []Level { return nil }
