// Peer is what the benchmark measures the daemon against: a grpc-go server, at its defaults, that
// decodes each ValidateTransform request, does none of the work, and returns the reply in a file.
package main

import (
	"context"
	"log"
	"net"
	"os"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	pb "peer/ingestion"
)

type canned struct {
	pb.UnimplementedIngestionServiceServer
	reply pb.ValidateTransformResponse
}

func (c *canned) ValidateTransform(
	context.Context, *pb.ValidateTransformRequest,
) (*pb.ValidateTransformResponse, error) {
	return &c.reply, nil
}

func serve(replyFile string) error {
	reply, err := os.ReadFile(replyFile)
	if err != nil {
		return err
	}
	service := &canned{}
	if err := proto.Unmarshal(reply, &service.reply); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	server := grpc.NewServer()
	pb.RegisterIngestionServiceServer(server, service)
	log.Printf("listening on %s", listener.Addr())
	return server.Serve(listener)
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: peer REPLY_FILE")
	}
	log.Fatal(serve(os.Args[1]))
}
