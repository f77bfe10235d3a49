package restclient

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/smithy-go/logging"
)

// sigV4 is the user's wish that a host's requests be signed with their AWS credentials.
type sigV4 struct {
	// Service is the signing name, such as glue or s3tables.
	Service string `yaml:"service"`
	Region  string `yaml:"region"`
	Profile string `yaml:"profile"`
}

type signer struct {
	service  string
	settings func() (aws.Config, error)
}

func newSigner(wanted sigV4) *signer {
	return &signer{wanted.Service, sync.OnceValues(func() (aws.Config, error) {
		settings, err := awsconfig.LoadDefaultConfig(context.Background(),
			awsconfig.WithRegion(wanted.Region), awsconfig.WithSharedConfigProfile(wanted.Profile), awsconfig.WithLogger(logging.Nop{}))
		if err == nil && settings.Region == "" {
			err = errors.New("they name no region; set AWS_REGION, or region under sigv4")
		}
		return settings, err
	})}
}

// keys come from the SDK's cache, which renews them before they expire.
func (s *signer) keys(ctx context.Context) (keys aws.Credentials, region string, _ error) {
	settings, err := s.settings()
	if err == nil {
		keys, err = settings.Credentials.Retrieve(ctx)
	}
	if err != nil {
		return keys, "", fmt.Errorf("cannot sign the request with your AWS settings: %w", err)
	}
	return keys, settings.Region, nil
}

// sign is for requests without a body.
func (s *signer) sign(request *http.Request) error {
	keys, region, err := s.keys(request.Context())
	if err != nil {
		return err
	}
	payload := fmt.Sprintf("%x", sha256.Sum256(nil))
	request.Header.Set("X-Amz-Content-Sha256", payload)
	return v4.NewSigner().SignHTTP(request.Context(), keys, request, payload, s.service, region, time.Now())
}
