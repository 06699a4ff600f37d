package ftp_test

import (
	"strings"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/dialogue"
	"github.com/pinspot/pinspot/internal/testkit/ruletest"
)

func TestKeywords(t *testing.T) {
	const client, server = "10.0.0.1:41000", "192.0.2.1:21"
	c := dialogue.Capture(dialogue.FTP(), dialogue.Dialogue{Port: 21, Turns: []string{
		"", "220 ready\r\n",
		"LIST\r\n", "425 No port.\r\n",
		"STOR\r\n", strings.Repeat("150 Wait.\r\n", 17) + "501 " + strings.Repeat("x", 5000) + "\r\n",
		"CWD " + strings.Repeat("x", 5000) + "\r\n", "550 No.\r\n",
		"PORT 10,9,9,9,39,16\r\n", "500 No.\r\n",
		"DELE old\r\n", "150 Wait.\r\n",
	}})
	c.Exchange("10.0.0.1:42000", server, "USER a\r\n"+strings.Repeat("NOOP\r\n", 1030), "")
	c.Exchange(client, server, "PASV\r\nRETR notes.txt\r\n", "220 ready\r\n227 Passive (192,0,2,1,20,1)\r\n")
	c.Exchange("10.0.0.1:41001", "192.0.2.1:5121", "", "first mark")
	ruletest.Check(t, "testdata/keywords.txt", c)
}
