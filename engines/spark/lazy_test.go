package spark

import (
	"net"
	"sync/atomic"
	"testing"

	"github.com/apache/spark-connect-go/spark/sql"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/icetrial/icetrial/harness"
)

func TestAQueryIsSentOnce(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	var calls atomic.Int64
	server := grpc.NewServer(grpc.UnknownServiceHandler(func(any, grpc.ServerStream) error {
		calls.Add(1)
		return status.Error(codes.InvalidArgument, "no such table")
	}))
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()
	channel, err := dial(harness.Endpoint{Address: listener.Addr().String()})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = channel.conn.Close() }()
	session, err := sql.NewSessionBuilder().WithChannelBuilder(channel).Build(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	frame, err := lazyFrame(t.Context(), session, "SELECT * FROM t")
	if err != nil || calls.Load() != 0 {
		t.Fatalf("making the frame took %d calls: %v", calls.Load(), err)
	}
	if _, err := frame.ToArrow(t.Context()); err == nil || calls.Load() != 1 {
		t.Errorf("collecting it took %d calls: %v", calls.Load(), err)
	}
}
