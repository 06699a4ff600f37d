// Pinspot finds an attack and points at where it is.
package main

import (
	"os"

	"github.com/pinspot/pinspot/cmd/internal/cli"
)

func main() {
	os.Exit(cli.Main())
}
