//go:build linux

package main

import (
	"context"
	"fmt"
	"io/fs"
	"log/slog"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"

	"github.com/pinspot/pinspot/internal/testkit/testenv"
)

const (
	accessKey = "test"
	secretKey = "test-secret"
	region    = "us-east-1"
	bucket    = "evidence"
)

// grpcOffset leads from each port of SeaweedFS to its second one.
const grpcOffset = 10_000

// Ports come from below those that the kernel hands out, so one stays free while its server restarts.
var (
	firstPort  = 10_000 + rand.IntN(grpcOffset)
	portsTaken atomic.Int32
)

func freePort(t *testing.T) int {
	t.Helper()
	isFree := func(port int) bool {
		listener, err := net.Listen("tcp", loopback(port))
		return err == nil && listener.Close() == nil
	}
	for {
		if port := firstPort + int(portsTaken.Add(1)); isFree(port) && isFree(port+grpcOffset) {
			return port
		}
	}
}

func loopback(port int) string { return fmt.Sprintf("127.0.0.1:%d", port) }

func freeAddress(t *testing.T) string { return loopback(freePort(t)) }

func needServer(t *testing.T, program string) {
	t.Helper()
	if testing.Short() {
		t.Skip("starts real servers")
	}
	testenv.Program(t, program)
}

type temporalServer struct {
	*daemon
	site   *site
	port   int
	client client.Client
}

// startTemporal starts a server that keeps its state in a file, and points the site at it.
func (s *site) startTemporal() *temporalServer {
	needServer(s.t, "temporal")
	server := &temporalServer{site: s, port: freePort(s.t)}
	s.env = append(s.env, "TEMPORAL_ADDRESS="+loopback(server.port), "TEMPORAL_VERSION_CHECK_DISABLED=1")
	server.start()
	return server
}

func (server *temporalServer) start() {
	t := server.site.t
	server.daemon = server.site.start(fmt.Sprintf("temporal server start-dev --headless --ip 127.0.0.1 --port %d "+
		"--db-filename temporal.db --sqlite-pragma journal_mode=wal --sqlite-pragma synchronous=off --log-level error "+
		"--dynamic-config-value frontend.enableServerVersionCheck=false", server.port))
	eventually(t, "Temporal answers", func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		c, err := client.DialContext(ctx, client.Options{HostPort: loopback(server.port), Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler))})
		if err != nil {
			return false
		}
		t.Cleanup(c.Close)
		server.client = c
		_, err = c.ListOpenWorkflow(ctx, &workflowservice.ListOpenWorkflowExecutionsRequest{})
		return err == nil
	})
}

func (server *temporalServer) history(t *testing.T, id string) (events []*history.HistoryEvent) {
	t.Helper()
	pages := server.client.GetWorkflowHistory(t.Context(), id, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
	for pages.HasNext() {
		event, err := pages.Next()
		check(t, err)
		events = append(events, event)
	}
	return events
}

type s3Server struct {
	site    *site
	address string
	client  *minio.Client
}

// startS3 starts SeaweedFS with one bucket, and points the site at it. It takes its keys from the
// environment.
func (s *site) startS3() *s3Server {
	needServer(s.t, "weed")
	t, line := s.t, "weed server -ip 127.0.0.1 -ip.bind 127.0.0.1 -dir . -master.telemetry=false -master.peers=none "+
		"-master.volumeSizeLimitMB 256 -volume.max 30 -volume.minFreeSpace 100MiB -s3 -s3.port.iceberg 0 "+
		"-filer.localSocket filer.sock -s3.localSocket s3.sock"
	server := &s3Server{site: s}
	for _, part := range []string{"master", "volume", "filer", "s3"} {
		port := freePort(t)
		line += fmt.Sprintf(" -%s.port %d", part, port)
		server.address = loopback(port)
		t.Cleanup(func() { _ = os.Remove(fmt.Sprintf("/tmp/seaweedfs-%s-grpc-%d.sock", part, port+grpcOffset)) }) // no flag moves it
	}
	s.env = append(s.env, "AWS_ENDPOINT_URL=http://"+server.address)
	(&site{t, t.TempDir(), s.env}).start(line)

	var err error
	server.client, err = minio.New(server.address, &minio.Options{Creds: credentials.NewStaticV4(accessKey, secretKey, ""), Region: region})
	check(t, err)
	eventually(t, "SeaweedFS answers", func() bool { return server.client.MakeBucket(t.Context(), bucket, minio.MakeBucketOptions{}) == nil })
	return server
}

// upload copies a directory of the site into the bucket, under the same name.
func (server *s3Server) upload(directory string) {
	t := server.site.t
	check(t, fs.WalkDir(os.DirFS(server.site.dir), directory, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			_, err = server.client.FPutObject(t.Context(), bucket, path, filepath.Join(server.site.dir, path), minio.PutObjectOptions{})
		}
		return err
	}))
}

const inS3 = "s3://" + bucket + "/"
