package sip_test

import (
	"testing"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/testkit/ruletest"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

const phone, exchange = "10.0.0.1:5062", "192.0.2.60:5060"

func call() *traffic.Capture {
	var c traffic.Capture
	c.Add(
		traffic.Datagram(phone, exchange, "\r\n\r\n"),
		traffic.Datagram(phone, exchange, invite),
		traffic.Datagram(exchange, phone, busy),
		traffic.Datagram(exchange, phone, bye),
		traffic.Datagram(phone, exchange, "noise"),
	)
	c.Exchange(phone, "192.0.2.60:5080", options, message("all is well", "SIP/2.0 200 OK"))
	return &c
}

func TestKeywords(t *testing.T) { ruletest.Check(t, "testdata/keywords.txt", call()) }

func TestEachMessageIsLoggedAsFromItsSender(t *testing.T) {
	events := ruletest.Events(t, call(), ids.Options{Log: []string{"sip"}}, `alert udp any any -> any any (content:"absent"; sid:1;)`)
	if len(events) != 5 {
		t.Fatalf("%d records", len(events))
	}
	first, third := events[0], events[2]
	if first.Type != "sip" || first.Subject != "sip:bob@b.example" || first.Field("sip.sdp.media_descriptions.media_info") != "voice" {
		t.Errorf("got %s", first.AppendEVE(nil))
	}
	if third.Source.String() != exchange || third.Field("sip.method") != "BYE" {
		t.Errorf("got %s", third.AppendEVE(nil))
	}
}
