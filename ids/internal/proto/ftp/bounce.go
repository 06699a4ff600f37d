package ftp

import (
	"errors"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// bounceBuffer has the address that a client has named for its data connection, if that is not its own.
var bounceBuffer = &app.Buffer{Name: "ftpbounce", Ways: app.Requests, Hidden: true}

var bounceKeyword = app.Keyword{Name: "ftpbounce", Bare: true, Parse: func(r app.Rule, value string) error {
	if value != "" {
		return errors.New("ftpbounce takes no value")
	}
	return r.Where(bounceBuffer, func([]byte) bool { return true })
}}

func (c *controlParser) noteBounce(s *app.Session, tx *app.Transaction, to endpoint) {
	if to.host.IsValid() && to.host.Unmap() != s.Client.Unmap() {
		tx.AddCopy(bounceBuffer, app.ToServer, to.host.AsSlice())
		c.bounced = true
	}
}
