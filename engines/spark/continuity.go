package spark

import (
	"context"
	"sync"

	"github.com/apache/spark-connect-go/spark/sql"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

const lostSession = codes.FailedPrecondition

var errLost = status.Error(lostSession, "Spark has lost the session and its settings")

// sessionMark is a setting that only a session which we set up has.
const sessionMark = "icetrial.session"

// checkKept fails if Spark 3 has lost the session.
func (e *engine) checkKept(ctx context.Context, session sql.SparkSession) error {
	if !before(e.spark, 4, 0) {
		return nil
	}
	mark, err := session.Config().GetWithDefault(ctx, sessionMark, "false")
	if err == nil && mark != "true" {
		err = errLost
	}
	return e.failed(ctx, session, err)
}

// continuity notices that the server has lost a session, as it does in a restart. The server then opens
// another under the same id, with its caches on and in its own time zone, and the client takes no notice.
// Spark 3 does not tell the two apart, so checkKept asks it.
type continuity struct {
	// first holds, by our id, the id that the server first gave each session.
	first sync.Map
}

func (c *continuity) check(reply any) error {
	ids, ok := reply.(interface {
		GetSessionId() string
		GetServerSideSessionId() string
	})
	if !ok || ids.GetServerSideSessionId() == "" {
		return nil
	}
	first, _ := c.first.LoadOrStore(
		ids.GetSessionId(),
		ids.GetServerSideSessionId(),
	)
	if first != ids.GetServerSideSessionId() {
		return errLost
	}
	return nil
}

func (c *continuity) unary(
	ctx context.Context,
	method string,
	request, reply any,
	conn *grpc.ClientConn,
	send grpc.UnaryInvoker,
	options ...grpc.CallOption,
) error {
	if err := send(ctx, method, request, reply, conn, options...); err != nil {
		return err
	}
	return c.check(reply)
}

func (c *continuity) stream(
	ctx context.Context,
	desc *grpc.StreamDesc,
	conn *grpc.ClientConn,
	method string,
	open grpc.Streamer,
	options ...grpc.CallOption,
) (grpc.ClientStream, error) {
	stream, err := open(ctx, desc, conn, method, options...)
	if err != nil {
		return nil, err
	}
	return checkedStream{stream, c}, nil
}

type checkedStream struct {
	grpc.ClientStream
	*continuity
}

func (s checkedStream) RecvMsg(reply any) error {
	if err := s.ClientStream.RecvMsg(reply); err != nil {
		return err
	}
	return s.check(reply)
}
