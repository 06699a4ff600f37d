// Pinspot-hunt spreads scan and ids over an archive and many hosts.
package main

import (
	"os"

	"github.com/pinspot/pinspot/cmd/internal/hunt/command"
)

func main() {
	os.Exit(command.Main())
}
