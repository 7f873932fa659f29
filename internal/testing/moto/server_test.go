//go:build moto

package moto_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"regexp"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
)

// cfg reaches the one server that all tests share.
var cfg aws.Config

func TestMain(m *testing.M) {
	if err := withServer(func() { m.Run() }); err != nil {
		log.Fatal(err)
	}
}

func withServer(run func()) error {
	ctx, stop := context.WithTimeout(context.Background(), 5*time.Minute)
	defer stop()
	server := exec.CommandContext(ctx, "moto_server", "--host", "127.0.0.1", "--port", "0")
	server.Env = []string{"PATH=" + os.Getenv("PATH"), "MOTO_IAM_LOAD_MANAGED_POLICIES=true", "AWS_EC2_METADATA_DISABLED=true"}
	output, err := server.StderrPipe()
	if err != nil {
		return err
	}
	if err := server.Start(); err != nil {
		return err
	}
	defer func() {
		stop()
		_ = server.Wait() // It was killed.
	}()

	address := regexp.MustCompile(`http://127\.0\.0\.1:\d+`)
	said := ""
	for lines := bufio.NewScanner(output); lines.Scan(); {
		said += lines.Text() + "\n"
		if url := address.FindString(said); url != "" {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			cfg = aws.Config{Region: "us-east-1", BaseEndpoint: &url, Credentials: credentials.NewStaticCredentialsProvider("dummy", "dummy", "")}
			run()
			return nil
		}
	}
	return fmt.Errorf("moto_server did not start:\n%s", said)
}
