// Package cputest runs random instructions on the real processor, one at a time, for the tests
// that hold package lift and its interpreters to it. They run in a traced child, which is stopped
// before its own first instruction and makes no system call. It is for tests on x86-64 Linux only.
package cputest
