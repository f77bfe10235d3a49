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
	"math"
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

	"github.com/lakepact/lakepact/contract"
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
	s := &Session{address: at, id: uuid.NewString()}
	s.conn, err = grpc.NewClient("passthrough:///"+at.host, grpc.WithTransportCredentials(transport),
		grpc.WithDefaultCallOptions(grpc.ForceCodec(codec{}), grpc.MaxCallRecvMsgSize(128<<20)))
	if err != nil {
		return nil, err
	}
	var pairs message
	for _, group := range []map[string]string{fixedSettings, settings} {
		for key, value := range group {
			pairs = pairs.with(1, message{}.text(1, key).text(2, value))
		}
	}
	ctx, cancel := context.WithTimeoutCause(ctx, openTimeout, fmt.Errorf("no answer from Spark at %s", at.host))
	defer cancel()
	if _, err := s.call(ctx, "Config", s.request().with(3, only(1, pairs)), grpc.Peer(&s.peer)); err != nil {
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
	const all = 1
	_, _ = s.call(ctx, "Interrupt", s.request().number(4, all))
	_, _ = s.call(ctx, "ReleaseSession", s.request())
	_ = s.conn.Close()
}

// Exec runs a statement.
func (s *Session) Exec(ctx context.Context, sql string) error {
	return s.execute(ctx, only(2, only(5, message{}.text(1, sql))), func(message) error { return nil })
}

// Query returns a query's whole result, so it is for small ones.
func (s *Session) Query(ctx context.Context, sql string) (array.RecordReader, error) {
	var schema *arrow.Schema
	var batches []arrow.RecordBatch
	err := s.execute(ctx, only(1, relation(sql, nil)), func(data message) error {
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
	view := only(1, relation(sql, arguments)).text(2, name).number(4, 1)
	return s.execute(ctx, only(2, only(3, view)), func(message) error { return nil })
}

// Columns returns what Spark's analysis says that a query gives. It runs nothing.
func (s *Session) Columns(ctx context.Context, sql string) ([]contract.Column, error) {
	answer, err := s.call(ctx, "AnalyzePlan", s.request().with(4, only(1, only(1, relation(sql, nil)))))
	return typeOf(answer.at(2, 1)).Fields, err
}

// Argument is the value of a :name parameter.
type Argument struct {
	Name string
	// Value is a string, int64, float64 or bool. For a temporal Kind it counts days or microseconds from 1970.
	Value any
	Kind  contract.Kind
}

func (a Argument) literal() message {
	switch value := a.Value.(type) {
	case bool:
		if value {
			return message{}.number(3, 1)
		}
		return message{}.number(3, 0)
	case float64:
		return message{}.fixed(11, math.Float64bits(value))
	case int64:
		if field, ok := temporalLiterals[a.Kind]; ok {
			return message{}.number(field, value)
		}
		return message{}.number(7, value)
	default:
		return message{}.text(13, fmt.Sprint(value))
	}
}

func relation(sql string, arguments []Argument) message {
	query := message{}.text(1, sql)
	for _, argument := range arguments {
		query = query.with(4, message{}.text(1, marker(argument.Name)).with(2, only(1, argument.literal())))
	}
	return only(10, query)
}

func (s *Session) request() message {
	return message{}.text(1, s.id).with(2, message{}.text(1, s.address.user))
}

func (s *Session) call(ctx context.Context, method string, request message, options ...grpc.CallOption) (answer message, err error) {
	err = s.conn.Invoke(metadata.NewOutgoingContext(ctx, s.address.headers), service+method, request, &answer, options...)
	return answer, s.worded(ctx, err)
}

// execute hands each Arrow stream of a plan's result to receive.
func (s *Session) execute(ctx context.Context, plan message, receive func(message) error) error {
	ctx, cancel := context.WithCancel(metadata.NewOutgoingContext(ctx, s.address.headers))
	defer cancel()
	stream, err := s.conn.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, service+"ExecutePlan")
	if err != nil {
		return s.worded(ctx, err)
	}
	// A failure to send shows when receiving.
	_ = stream.SendMsg(s.request().with(3, plan))
	_ = stream.CloseSend()
	for {
		var answer message
		if err := stream.RecvMsg(&answer); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return s.worded(ctx, err)
		}
		if data := answer.at(2, 2); data != nil {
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
