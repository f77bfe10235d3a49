// Package connectpb holds the Spark Connect messages that are generated from connect.proto.
// Apache's Go client keeps its own in an internal package.
package connectpb

// go.mod pins the plugin.
//go:generate go build -o ../../../bin/protoc-gen-go google.golang.org/protobuf/cmd/protoc-gen-go
//go:generate uvx --from grpcio-tools==1.85.1 python -m grpc_tools.protoc --plugin=../../../bin/protoc-gen-go -I../../.. --go_out=paths=source_relative:../../.. internal/spark/connectpb/connect.proto
