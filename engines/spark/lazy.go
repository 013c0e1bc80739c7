package spark

import (
	"context"
	"io"

	"github.com/apache/spark-connect-go/spark/sql"
	"google.golang.org/grpc"
)

type lazyKey struct{}

// lazyFrame returns a query's frame without asking the server. The client first sends every statement as a command,
// in case it has effects, so Spark would load the table and analyse the query twice. When that brings no reply,
// it makes the frame from the statement's text, and it exports no other way to do so.
func lazyFrame(ctx context.Context, session sql.SparkSession, query string) (sql.DataFrame, error) {
	return session.Sql(context.WithValue(ctx, lazyKey{}, true), query)
}

// holdBack keeps the calls of lazyFrame from the server.
func holdBack(
	ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string, open grpc.Streamer,
	options ...grpc.CallOption,
) (grpc.ClientStream, error) {
	if ctx.Value(lazyKey{}) != nil {
		return noReply{}, nil
	}
	return open(ctx, desc, conn, method, options...)
}

type noReply struct{ grpc.ClientStream }

func (noReply) SendMsg(any) error { return nil }
func (noReply) CloseSend() error  { return nil }
func (noReply) RecvMsg(any) error { return io.EOF }
