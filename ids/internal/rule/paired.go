package rule

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
)

var directionWords = map[string]app.Ways{"to_server": app.Requests, "to_client": app.Replies}

// directed lets the value of a keyword start with the direction that it is meant in.
func directed(k keyword) keyword {
	return keyword{optional, func(p *parser, value string) error {
		word, rest, _ := strings.Cut(value, ",")
		p.way = directionWords[strings.ToLower(strings.TrimSpace(word))]
		if p.way != 0 {
			value = strings.TrimSpace(rest)
		}
		err := k.run(p, value)
		if p.way != 0 && !p.Paired {
			err = cmp.Or(err, p.restrict(app.AnyProtocol, p.way, word))
		}
		p.way = 0
		return err
	}}
}

// wayOf returns the direction in which a rule with => means a buffer, and 0 for other rules.
func (p *parser) wayOf(buffer *app.Buffer) (app.Ways, error) {
	if !p.Paired || !buffer.InTransaction() {
		return 0, nil
	}
	switch way := buffer.Ways & cmp.Or(p.way, app.BothWays); way {
	case 0:
		return 0, fmt.Errorf("%s belongs to the other direction", buffer)
	case app.BothWays:
		return 0, fmt.Errorf("%s can be either way: after =>, give it to_server or to_client", buffer)
	default:
		return way, nil
	}
}

func (p *parser) checkPaired() error {
	if !p.Paired {
		return nil
	}
	var ways app.Ways
	for _, s := range p.Sections {
		ways |= s.Way
		if s.Buffer == app.Payload {
			p.option = s.Steps[0].Option
			return errors.New("payload can be either way: after =>, name a buffer")
		}
	}
	if ways != app.BothWays || p.Ways != app.BothWays {
		return errors.New("=> is for a rule that inspects both a request and its reply: write ->")
	}
	return nil
}
