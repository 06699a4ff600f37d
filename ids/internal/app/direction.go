package app

// A Direction says which way data travels.
type Direction uint8

// The two directions.
const (
	ToServer Direction = iota
	ToClient
)

// Directions lists both.
var Directions = [...]Direction{ToServer, ToClient}

// Other returns the opposite direction.
func (d Direction) Other() Direction { return d ^ 1 }

func (d Direction) String() string { return [...]string{"to_server", "to_client"}[d] }

// Ways is a set of directions.
type Ways uint8

// The sets of directions that are not empty.
const (
	Requests Ways = 1 << ToServer
	Replies  Ways = 1 << ToClient
	BothWays      = Requests | Replies
)

// Has reports whether d is in the set.
func (w Ways) Has(d Direction) bool { return w&(1<<d) != 0 }
