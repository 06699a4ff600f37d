//go:build !linux && !darwin

package simd

import "testing"

func fenced(_ *testing.T, size int) []byte { return make([]byte, size) }
