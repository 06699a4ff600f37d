// Package prototest plays conversations to a protocol's parser, as the flow tracker would. It is for tests only.
package prototest

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/proto"
)

// A Turn is what one side sends, and then how many of its bytes are lost.
type Turn struct {
	Dir  app.Direction
	Data string
	Lost int64
}

// Client returns a turn of the client.
func Client(data string) Turn { return Turn{Dir: app.ToServer, Data: data} }

// Server returns a turn of the server.
func Server(data string) Turn { return Turn{Dir: app.ToClient, Data: data} }

// ThenLoses adds a gap after the turn.
func (t Turn) ThenLoses(size int64) Turn {
	t.Lost = size
	return t
}

// A Player has a protocol's parser for one transport.
type Player struct {
	Protocol  *app.Protocol
	NewParser func() app.Parser
	Datagrams bool // each turn is one
}

// Stream returns the player of a protocol on TCP.
func Stream(p *app.Protocol) Player { return Player{Protocol: p, NewParser: p.TCP.NewParser} }

// Datagrams returns the player of a protocol on UDP.
func Datagrams(p *app.Protocol) Player { return Player{p, p.UDP.NewParser, true} }

// A Result is what a conversation came to.
type Result struct {
	// Lines has the fields of each transaction, as in "0> name: value" and "0< name: value" for the two
	// directions of the first; its record, as in "0 record: {...}"; and each file that a hook would get, as in
	// "0< whole name: data". After them come the frames, sorted, as in "frame> name: data", the signals and the bounds that were hit.
	Lines []string

	Expected *app.Expectation
}

// Check plays turns in pieces of several sizes, which must all give the same. The result must have each wanted
// line, in order, and no line that contains what follows a leading "!".
func (p Player) Check(t *testing.T, turns []Turn, want ...string) Result {
	t.Helper()
	result := p.Play(t, turns)
	for _, size := range []int{1, 7, 1460} {
		if cut := p.play(t, turns, size); !slices.Equal(cut.Lines, result.Lines) {
			t.Errorf("in pieces of %d:\n%s\nwhole:\n%s", size, cut, result)
		}
	}
	rest := result.Lines
	for _, line := range want {
		if unwanted, isBan := strings.CutPrefix(line, "!"); isBan {
			if strings.Contains(strings.Join(result.Lines, "\n"), unwanted) {
				t.Errorf("%.200q must not be in:\n%s", unwanted, result)
			}
			continue
		}
		at := slices.Index(rest, line)
		if at < 0 {
			t.Fatalf("%.200q is missing or out of order in:\n%s", line, result)
		}
		rest = rest[at+1:]
	}
	return result
}

// Play plays each turn in one piece.
func (p Player) Play(t *testing.T, turns []Turn) Result { return p.play(t, turns, math.MaxInt) }

// Has reports whether a line ends so.
func (r Result) Has(end string) bool {
	return slices.ContainsFunc(r.Lines, func(line string) bool { return strings.HasSuffix(line, end) })
}

func (r Result) String() string {
	var text strings.Builder
	for _, line := range r.Lines {
		fmt.Fprintf(&text, "\t%.200q\n", line)
	}
	return text.String()
}

// Fuzz plays four turns, the client's first, with a gap after one of them. It also probes them.
func (p Player) Fuzz(f *testing.F, seeds ...[4]string) {
	for _, s := range seeds {
		f.Add(s[0], s[1], s[2], s[3], uint8(40), uint8(0))
	}
	f.Fuzz(func(t *testing.T, a, b, c, d string, size, lost uint8) {
		turns := []Turn{Client(a), Server(b), Client(c), Server(d)}
		turns[lost%4].Lost = int64(lost / 4)
		for _, turn := range turns {
			proto.Table.ProbeStream([]byte(turn.Data), app.Ports{Server: uint16(size)})
			proto.Table.ProbeDatagram([]byte(turn.Data), app.Ports{Server: uint16(size)})
		}
		p.play(t, turns, int(size)+1)
	})
}

// A conversation is one in play.
type conversation struct {
	*testing.T
	session app.Session
	parser  app.Parser
	unread  [2][]byte
}

func (p Player) play(t *testing.T, turns []Turn, size int) Result {
	shared := app.NewShared()
	shared.Hook = &app.FileFilter{Wants: func([]byte) bool { return true }, MaxSize: 1 << 20}
	shared.Wanted.Add(proto.Table.Buffers...)
	c := conversation{T: t, session: app.Session{Shared: shared, Protocol: p.Protocol}, parser: p.NewParser()}
	for _, turn := range turns {
		if p.Datagrams {
			c.session.Parse(c.parser, turn.Dir, []byte(turn.Data))
		} else {
			c.stream(turn, size)
		}
	}
	for _, dir := range app.Directions {
		if !c.isRunning() {
			c.unread[dir] = nil
		}
		c.session.End(c.parser, dir, c.unread[dir])
	}
	result := Result{Lines: c.describe(), Expected: c.session.Expected}
	if held := *shared.Pool.Account; held != 0 {
		t.Errorf("the parser still holds %d bytes", held)
	}
	return result
}

func (c *conversation) isRunning() bool { return !c.session.Stopped && !c.session.Switching }

func (c *conversation) stream(turn Turn, size int) {
	unread := &c.unread[turn.Dir]
	for piece := range slices.Chunk([]byte(turn.Data), size) {
		*unread = append(*unread, piece...)
		for len(*unread) > 0 && c.isRunning() {
			c.session.Boundary[turn.Dir] = false
			used := c.session.Parse(c.parser, turn.Dir, slices.Clip(*unread))
			if used == 0 {
				break
			}
			clear((*unread)[:used]) // which shows if the parser has kept a slice of it
			*unread = (*unread)[used:]
		}
	}
	if turn.Lost > 0 && c.isRunning() {
		c.session.Gap(c.parser, turn.Dir, int64(len(*unread))+turn.Lost, *unread)
		*unread = nil
	}
}

func (c *conversation) describe() (lines []string) {
	c.session.FinishAll()
	var last []app.View
	var frames []string
	directions := map[uint64]app.Direction{}
	fields := map[uint64]app.Fields{}
	for _, dir := range app.Directions {
		for _, view := range c.session.AppendViews(nil, dir, true) {
			if view.Tx.Frame != nil {
				frames = append(frames, fmt.Sprintf("frame%s %s: %s", arrows[dir], view.Tx.Frame.Name, view.Fields[0].Data))
				continue
			}
			if _, seen := fields[view.Tx.ID]; !seen { // a later view lacks what was unpacked for this one
				fields[view.Tx.ID] = view.Fields
			}
			view.Fields = fields[view.Tx.ID]
			if view.Last {
				last = append(last, view)
				directions[view.Tx.ID] = dir
			}
		}
	}
	slices.SortFunc(last, func(a, b app.View) int { return int(a.Tx.ID) - int(b.Tx.ID) })
	for _, view := range last {
		lines = append(lines, c.describeView(&view, directions[view.Tx.ID])...)
	}
	slices.Sort(frames) // which of two ends first may depend on the pieces
	lines = append(lines, frames...)
	if !c.isRunning() {
		lines = append(lines, fmt.Sprintf("%+v", c.session.Signals))
	}
	for bound, hits := range c.session.Hits {
		if hits > 0 {
			lines = append(lines, "hit "+limit.Bound(bound).String())
		}
	}
	return lines
}

var (
	arrows   = [2]string{app.ToServer: ">", app.ToClient: "<"}
	outcomes = [app.NumOutcomes]string{"whole", "too large", "incomplete", "no room"}
)

func (c *conversation) describeView(view *app.View, dir app.Direction) (lines []string) {
	tx := view.Tx
	for _, field := range view.Fields {
		lines = append(lines, fmt.Sprintf("%d%s %s: %s", tx.ID, arrows[field.Direction], field.Buffer, valueOf(tx.Protocol, field)))
	}
	if tx.Protocol.Record != nil {
		record, err := json.Marshal(tx.Protocol.Record(view, dir))
		if err != nil {
			c.Error(err)
		}
		lines = append(lines, fmt.Sprintf("%d record: %s", tx.ID, record))
		if accompanied, ok := tx.Protocol.Record(view, dir).(app.Accompanied); ok {
			key, other := accompanied.Companion()
			record, _ = json.Marshal(other)
			lines = append(lines, fmt.Sprintf("%d %s: %s", tx.ID, key, record))
		}
	}
	for dir, files := range tx.Gathered {
		for _, gathered := range files {
			if gathered.Outcome != app.Whole {
				lines = append(lines, fmt.Sprintf("%d%s %s", tx.ID, arrows[dir], outcomes[gathered.Outcome]))
				continue
			}
			for file := range gathered.Unpack() {
				lines = append(lines, fmt.Sprintf("%d%s %s %s: %s", tx.ID, arrows[dir], outcomes[file.Outcome], file.Name, file.Data))
			}
		}
	}
	return lines
}

func valueOf(protocol *app.Protocol, field app.Field) string {
	for _, event := range protocol.Events {
		if field.Buffer == &app.Raised.Buffer && event.Code() == app.NumberIn(field.Data) {
			return event.Name
		}
	}
	for _, number := range protocol.Numbers {
		if field.Buffer == &number.Buffer {
			return fmt.Sprint(app.NumberIn(field.Data))
		}
	}
	return string(field.Data)
}

// Probes checks what the whole table makes of some first bytes, by the name of the protocol.
func Probes(t *testing.T, probe func([]byte, app.Ports) app.Guess, serverPort uint16, want map[string]string) {
	t.Helper()
	for data, name := range want {
		if got := probe([]byte(data), app.Ports{Client: 40000, Server: serverPort}).Protocol; got.Name != name {
			t.Errorf("%.80q to port %d is taken for %s, not %s", data, serverPort, got, name)
		}
	}
}
