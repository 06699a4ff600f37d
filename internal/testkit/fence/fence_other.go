//go:build !linux && !darwin

package fence

import "testing"

func fenced(_ testing.TB, size int) []byte { return make([]byte, size) }
