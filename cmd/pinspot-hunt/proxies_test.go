//go:build linux

package main

import (
	"crypto/tls"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing/iotest"
)

func proxyTo(address string) *httputil.ReverseProxy {
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address})
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	return proxy
}

// testFlakyS3 cuts off one range once, which must leave no trace, and refuses one object for good.
func testFlakyS3(s *site, s3 *s3Server) {
	const forbidden = "logs/small/1/01.log"
	var cut atomic.Bool
	proxy := proxyTo(s3.address)
	proxy.FlushInterval = -1 // half of the range must arrive before the cut
	proxy.ModifyResponse = func(r *http.Response) error {
		switch path := r.Request.URL.Path; {
		case strings.HasSuffix(path, forbidden):
			r.StatusCode = http.StatusForbidden
		case strings.HasSuffix(path, "large.log") && r.ContentLength > 1000 && !cut.Swap(true):
			r.Body = struct {
				io.Reader
				io.Closer
			}{io.MultiReader(io.LimitReader(r.Body, r.ContentLength/2), iotest.ErrReader(io.ErrClosedPipe)), r.Body}
		}
		return nil
	}
	server := httptest.NewServer(proxy)
	s.t.Cleanup(server.Close)
	s.with(s.t, "AWS_ENDPOINT_URL="+server.URL).startWorker("-t flaky")

	s.run(0, "pinspot-hunt start scan --ioc feed.csv --id flaky -t flaky --shard-size 256KiB "+inS3+"logs")
	out := s.run(2, "pinspot-hunt results --wait flaky")
	out.says("^pinspot-hunt: "+inS3+forbidden+": Access Denied", "files that failed: 1$")
	sameLines(s.t, strings.ReplaceAll(out.stdout, inS3, ""), s.run(0, "pinspot scan --json --ioc feed.csv -g !"+forbidden+" logs").stdout)
	if !cut.Load() {
		s.t.Error("no range was cut off")
	}
}

// testTLS reaches Temporal through a proxy that wants TLS and an API key, as a real service does.
// The proxy must not flush early: a gRPC error is one frame of headers, which has to end its stream.
func testTLS(s *site, temporal *temporalServer) {
	proxy := proxyTo(loopback(temporal.port))
	transport := &http.Transport{Protocols: new(http.Protocols)}
	transport.Protocols.SetUnencryptedHTTP2(true)
	proxy.Transport = transport
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer key" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		r.Header.Del("Authorization")
		proxy.ServeHTTP(w, r)
	}))
	server.EnableHTTP2, server.TLS, server.Config.ErrorLog = true, new(tls.Config), proxy.ErrorLog
	server.StartTLS()
	s.t.Cleanup(server.Close)
	address := server.Listener.Addr().String()
	s.write("ca.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	s.write("temporal.toml", []byte("[profile.soc]\napi_key = 'key'\ntls.server_ca_cert_path = 'ca.pem'\n"))

	s = s.with(s.t, "TEMPORAL_ADDRESS="+address)
	s.run(0, "pinspot-hunt start scan -e bad --id secure --config-file temporal.toml --profile soc logs")
	s.with(s.t, "TEMPORAL_API_KEY=key", "TEMPORAL_TLS_SERVER_CA_CERT_PATH=ca.pem").run(0, "pinspot-hunt status secure")
	s.with(s.t, "TEMPORAL_API_KEY=key").run(0, "pinspot-hunt status --tls-ca-path ca.pem secure")
	s.run(2, "pinspot-hunt status --tls-ca-path ca.pem secure").says(address + ".*Unauthorized")
	s.run(2, "pinspot-hunt status --tls secure").says(address + ".*unknown authority")
}
