// Sums a matrix by columns, and times each column.
package main

import (
	"os"
	"strconv"
	"time"
)

const size = 1024

var (
	matrix    [size][size]int32
	discarded time.Duration
)

//go:noinline
func walk(column int) (sum int32) {
	for row := range size { // the loop
		sum += matrix[row][column]
	}
	return sum
}

func main() {
	rounds := 2
	if len(os.Args) > 1 {
		rounds, _ = strconv.Atoi(os.Args[1])
	}
	for column := range rounds * size {
		start := time.Now()
		sum := walk(column % size)
		discarded = time.Since(start) + time.Duration(sum)
	}
}
