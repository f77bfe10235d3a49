// Package spark is a small Spark Connect client: SQL with bound parameters,
// schemas at every depth, and sessions that PySpark can join. Apache's Go client
// has none of the three.
package spark

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/google/uuid"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/lakepact/lakepact/contract"
	pb "github.com/lakepact/lakepact/internal/spark/connectpb"
	"github.com/lakepact/lakepact/internal/spark/sparksql"
)

const service = "/spark.connect.SparkConnectService/"

const openTimeout, closeTimeout = 2 * time.Minute, 5 * time.Second

// These make a query mean the same on every cluster.
var fixedSettings = map[string]string{
	"spark.sql.session.timeZone": "UTC", "spark.sql.ansi.enabled": "true", "spark.sql.variable.substitute": "false",
	"spark.sql.parser.escapedStringLiterals": "false", "spark.sql.ansi.doubleQuotedIdentifiers": "false",
}

// Session is a Spark session of its own. It is safe for concurrent use.
type Session struct {
	address address
	id      string
	user    *pb.UserContext
	conn    *grpc.ClientConn
	peer    peer.Peer
}

// Open starts a session at a connection string, in UTC and ANSI mode, with more settings.
func Open(ctx context.Context, connection string, settings map[string]string) (*Session, error) {
	at, err := parseAddress(connection)
	if err != nil {
		return nil, err
	}
	transport := insecure.NewCredentials()
	if at.secure {
		transport = credentials.NewTLS(&tls.Config{MinVersion: tls.VersionTLS12})
	}
	s := &Session{address: at, id: uuid.NewString(), user: &pb.UserContext{UserId: at.user}}
	s.conn, err = grpc.NewClient("passthrough:///"+at.host, grpc.WithTransportCredentials(transport),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(128<<20)))
	if err != nil {
		return nil, err
	}
	set := &pb.ConfigRequest_Set{}
	for _, group := range []map[string]string{fixedSettings, settings} {
		for key, value := range group {
			set.Pairs = append(set.Pairs, &pb.KeyValue{Key: key, Value: &value})
		}
	}
	ctx, cancel := context.WithTimeoutCause(ctx, openTimeout, fmt.Errorf("no answer from Spark at %s", at.host))
	defer cancel()
	request := &pb.ConfigRequest{SessionId: s.id, UserContext: s.user, Operation: &pb.ConfigRequest_Operation{Set: set}}
	if err := s.call(ctx, "Config", request, &pb.Empty{}, grpc.Peer(&s.peer)); err != nil {
		_ = s.conn.Close()
		return nil, err
	}
	return s, nil
}

// Connection is the string with which PySpark joins this session.
func (s *Session) Connection() string {
	return fmt.Sprintf("sc://%s/%s;user_id=%s;session_id=%s", s.address.host, s.address.options, url.PathEscape(s.address.user), s.id)
}

// LocalHost is this machine's address on the connection to Spark.
func (s *Session) LocalHost() string {
	host, _, _ := net.SplitHostPort(s.peer.LocalAddr.String())
	return host
}

// Close stops the session's jobs and ends it. The server expires one that it does not hear the end of.
func (s *Session) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	interrupt := &pb.InterruptRequest{SessionId: s.id, UserContext: s.user, InterruptType: pb.InterruptRequest_INTERRUPT_TYPE_ALL}
	_ = s.call(ctx, "Interrupt", interrupt, &pb.Empty{})
	_ = s.call(ctx, "ReleaseSession", &pb.ReleaseSessionRequest{SessionId: s.id, UserContext: s.user}, &pb.Empty{})
	_ = s.conn.Close()
}

// Exec runs a statement.
func (s *Session) Exec(ctx context.Context, sql string) error {
	return s.command(ctx, &pb.Command{SqlCommand: &pb.SqlCommand{Sql: sql}})
}

// Query returns a query's whole result, so it is for small ones.
func (s *Session) Query(ctx context.Context, sql string) (array.RecordReader, error) {
	var schema *arrow.Schema
	var batches []arrow.RecordBatch
	err := s.execute(ctx, &pb.Plan{Root: relation(sql, nil)}, func(data []byte) error {
		reader, err := ipc.NewReader(bytes.NewReader(data))
		if err != nil {
			return err
		}
		defer reader.Release()
		for schema = reader.Schema(); reader.Next(); {
			reader.RecordBatch().Retain()
			batches = append(batches, reader.RecordBatch())
		}
		return reader.Err()
	})
	if err != nil {
		return nil, err
	}
	if schema == nil {
		return nil, errors.New("the answer from Spark holds no table")
	}
	return array.NewRecordReader(schema, batches)
}

// View names a query within the session, with values for its :name parameters.
func (s *Session) View(ctx context.Context, name, sql string, arguments []Argument) error {
	view := &pb.CreateDataFrameViewCommand{Input: relation(sql, arguments), Name: name, Replace: true}
	return s.command(ctx, &pb.Command{CreateDataframeView: view})
}

// Columns returns what Spark's analysis says that a query gives. It runs nothing.
func (s *Session) Columns(ctx context.Context, sql string) ([]contract.Column, error) {
	wanted := &pb.AnalyzePlanRequest_Schema{Plan: &pb.Plan{Root: relation(sql, nil)}}
	var answer pb.AnalyzePlanResponse
	if err := s.call(ctx, "AnalyzePlan", &pb.AnalyzePlanRequest{SessionId: s.id, UserContext: s.user, Schema: wanted}, &answer); err != nil {
		return nil, err
	}
	return typeOf(answer.GetSchema().GetSchema()).Fields, nil
}

// Argument is the value of a :name parameter.
type Argument struct {
	Name string
	// Value is a string, int64, float64 or bool. For a temporal Kind it counts days or microseconds from 1970.
	Value any
	Kind  contract.Kind
}

func (a Argument) literal() *pb.Expression_Literal {
	switch value := a.Value.(type) {
	case bool:
		return &pb.Expression_Literal{Boolean: &value}
	case float64:
		return &pb.Expression_Literal{Double: &value}
	case int64:
		switch a.Kind {
		case contract.Date32:
			return &pb.Expression_Literal{Date: new(int32(value))}
		case contract.TimestampMicroUTC:
			return &pb.Expression_Literal{Timestamp: &value}
		case contract.TimestampMicro:
			return &pb.Expression_Literal{TimestampNtz: &value}
		default:
			return &pb.Expression_Literal{Long: &value}
		}
	default:
		return &pb.Expression_Literal{String_: new(fmt.Sprint(value))}
	}
}

func relation(sql string, arguments []Argument) *pb.Relation {
	named := make(map[string]*pb.Expression, len(arguments))
	for _, argument := range arguments {
		named[sparksql.Marker(argument.Name)] = &pb.Expression{Literal: argument.literal()}
	}
	return &pb.Relation{Sql: &pb.SQL{Query: sql, NamedArguments: named}}
}

func (s *Session) call(ctx context.Context, method string, request, answer proto.Message, options ...grpc.CallOption) error {
	return s.worded(ctx, s.conn.Invoke(metadata.NewOutgoingContext(ctx, s.address.headers), service+method, request, answer, options...))
}

func (s *Session) command(ctx context.Context, command *pb.Command) error {
	return s.execute(ctx, &pb.Plan{Command: command}, func([]byte) error { return nil })
}

// execute hands each Arrow stream of a plan's result to receive.
func (s *Session) execute(ctx context.Context, plan *pb.Plan, receive func([]byte) error) error {
	ctx, cancel := context.WithCancel(metadata.NewOutgoingContext(ctx, s.address.headers))
	defer cancel()
	stream, err := s.conn.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, service+"ExecutePlan")
	if err != nil {
		return s.worded(ctx, err)
	}
	// A failure to send shows when receiving.
	_ = stream.SendMsg(&pb.ExecutePlanRequest{SessionId: s.id, UserContext: s.user, Plan: plan})
	_ = stream.CloseSend()
	for {
		var answer pb.ExecutePlanResponse
		if err := stream.RecvMsg(&answer); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return s.worded(ctx, err)
		}
		if data := answer.GetArrowBatch().GetData(); data != nil {
			if err := receive(data); err != nil {
				return fmt.Errorf("cannot read the answer from Spark: %w", err)
			}
		}
	}
}

// worded gives Spark's message without its query plan and its stack.
func (s *Session) worded(ctx context.Context, err error) error {
	switch found := status.Convert(err); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case found.Code() == codes.Unavailable:
		return fmt.Errorf("cannot reach Spark at %s: %s", s.address.host, found.Message())
	case found.Code() == codes.Unauthenticated || found.Code() == codes.PermissionDenied:
		return fmt.Errorf("access to Spark at %s was refused; check the token in its address", s.address.host)
	default:
		text := found.Message()
		for _, noise := range []string{"\n\tat ", ";\n"} {
			text, _, _ = strings.Cut(text, noise)
		}
		return fmt.Errorf("from Spark: %s", strings.TrimSpace(text))
	}
}
