package storage

import (
	"context"
	"crypto/md5"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"

	"github.com/lakepact/lakepact/internal/diskfull"
)

// bucket is a prefix in S3. The endpoint, region and keys are the AWS SDK's
// usual settings, which a project cannot change.
type bucket struct {
	name, prefix string
	cache        *cache
	client       func() (*s3.Client, error)
}

const (
	// listing is the one operation that names no file.
	listing = "list"

	attempts = 4
)

func newBucket(path string) *bucket {
	name, prefix, _ := strings.Cut(strings.TrimSuffix(path, "/")+"/", "/")
	return &bucket{name: name, prefix: prefix, cache: &cache{}, client: sync.OnceValues(connect)}
}

func connect() (*s3.Client, error) {
	// This limit is for the services that hand out credentials. S3's requests are watched more closely.
	transport := awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) { t.ResponseHeaderTimeout = 2 * silence })
	settings, err := config.LoadDefaultConfig(context.Background(), config.WithDefaultRegion("us-east-1"), config.WithHTTPClient(transport),
		config.WithLogger(logging.Nop{}), config.WithRequestChecksumCalculation(aws.RequestChecksumCalculationWhenRequired))
	if err != nil {
		return nil, fmt.Errorf("reading the AWS settings: %w", err)
	}
	return s3.NewFromConfig(settings, func(o *s3.Options) {
		// Servers other than Amazon's seldom have a host name for each bucket.
		o.UsePathStyle = o.BaseEndpoint != nil
		o.HTTPClient = watchedClient{o.HTTPClient}
		// An upload that was damaged on its way is worth sending again.
		o.Retryer = retry.AddWithErrorCodes(o.Retryer, "BadDigest", "XAmzContentSHA256Mismatch")
		if o.RetryMaxAttempts == 0 {
			o.RetryMaxAttempts = attempts
		}
	}), nil
}

// ClientSettings returns where the bucket is, in the words of Iceberg's clients.
func (b *bucket) ClientSettings() map[string]string {
	client, err := b.client()
	if err != nil {
		return nil
	}
	options := client.Options()
	settings := map[string]string{"client.region": options.Region}
	if endpoint, err := url.Parse(aws.ToString(options.BaseEndpoint)); err == nil && endpoint.Host != "" {
		endpoint.User = nil
		settings["s3.endpoint"], settings["s3.path-style-access"] = endpoint.String(), "true"
	}
	return settings
}

// on runs one operation on a file, and says in plain words what went wrong.
func (b *bucket) on(ctx context.Context, verb, key string, do func(client *s3.Client, object *string) error) error {
	if err := checkKey(key); err != nil && verb != listing {
		return err
	}
	client, err := b.client()
	if err != nil {
		return err
	}
	err = do(client, aws.String(b.prefix+key))
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	return explain(ErrUnavailable, fmt.Sprintf("cannot %s s3://%s/%s%s", verb, b.name, b.prefix, key), err)
}

// explain words a failed request. A failure of the service wraps unavailable.
func explain(unavailable error, what string, err error) error {
	if _, local := errors.AsType[*fs.PathError](err); local {
		return diskfull.Name(err)
	}
	refused, answered := errors.AsType[smithy.APIError](err)
	switch {
	case answered && (refused.ErrorCode() == "NoSuchKey" || refused.ErrorCode() == "NotFound"):
		return fmt.Errorf("%s: %w", what, fs.ErrNotExist)
	case answered && refused.ErrorCode() == "XMinioStorageFull":
		return fmt.Errorf("%w: %s: %w on its server; make room, for example with `lakepact gc`", unavailable, what, diskfull.Err)
	case answered:
		err = fmt.Errorf("%s (%s)", strings.TrimSuffix(refused.ErrorMessage(), "."), refused.ErrorCode())
	default:
		if failed, ok := errors.AsType[*url.Error](err); ok {
			err = failed.Err
		}
		if errors.Is(err, stalled{}) {
			return fmt.Errorf("%w: %s: %w; check the network and the server", unavailable, what, stalled{})
		}
	}
	return fmt.Errorf("%w: %s: %w; check the bucket, AWS_ENDPOINT_URL, AWS_REGION and your AWS credentials", unavailable, what, err)
}

func (b *bucket) download(ctx context.Context, key string, receive func(body io.Reader) error) error {
	return b.on(ctx, "read", key, func(client *s3.Client, object *string) error {
		return get(ctx, client, &s3.GetObjectInput{Bucket: &b.name, Key: object}, receive)
	})
}

// get starts again if the body breaks off or stalls, which the SDK does not retry.
func get(ctx context.Context, client *s3.Client, request *s3.GetObjectInput, receive func(body io.Reader) error) (err error) {
	for range attempts {
		reply, refused := client.GetObject(ctx, request)
		if refused != nil {
			return refused
		}
		body := &breakableReader{Reader: reply.Body}
		if request.Range != nil && reply.ContentRange == nil {
			skipToRange(body, *request.Range)
		}
		err = receive(body)
		_ = reply.Body.Close()
		if !body.broke || ctx.Err() != nil {
			break
		}
		err = errors.New("the download broke off")
	}
	return err
}

// breakableReader tells a failure to read from a failure to keep what was read.
type breakableReader struct {
	io.Reader
	broke bool
}

func (r *breakableReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.broke = r.broke || err != nil && !errors.Is(err, io.EOF)
	return n, err
}

func (b *bucket) Read(ctx context.Context, key string) (data []byte, err error) {
	err = b.download(ctx, key, func(body io.Reader) (err error) {
		data, err = io.ReadAll(io.LimitReader(body, maxReadSize+1))
		return err
	})
	if len(data) > maxReadSize {
		return nil, errTooLarge(key)
	}
	return data, err
}

func (b *bucket) Local(ctx context.Context, key string) (string, error) {
	path, found, err := b.cache.find(b.name, b.prefix, key)
	if found || err != nil {
		return path, err
	}
	return path, b.download(ctx, key, func(body io.Reader) error { return b.cache.fill(path, body) })
}

func (b *bucket) Size(ctx context.Context, key string) (size int64, err error) {
	err = b.on(ctx, "find", key, func(client *s3.Client, object *string) error {
		reply, err := client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &b.name, Key: object})
		if err == nil {
			size = aws.ToInt64(reply.ContentLength)
		}
		return err
	})
	return size, err
}

// Create gathers the file on disk, so that sending it can be repeated. It then
// stays in the cache, since the next model usually reads it.
func (b *bucket) Create(key string) (*Upload, error) {
	path, _, err := b.cache.find(b.name, b.prefix, key)
	if err != nil {
		return nil, err
	}
	spool, err := b.cache.temporary()
	if err != nil {
		return nil, err
	}
	finish := func(ctx context.Context) error {
		file, err := os.Open(spool.Name())
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		sum, err := contentMD5(file)
		if err != nil {
			return err
		}
		err = b.on(ctx, "write", key, func(client *s3.Client, object *string) error {
			_, err := client.PutObject(ctx, &s3.PutObjectInput{Bucket: &b.name, Key: object, Body: file, ContentMD5: &sum})
			return err
		})
		if err != nil {
			return err
		}
		return b.cache.keep(file, path)
	}
	return &Upload{path: spool.Name(), finish: finish, explain: diskfull.Name}, spool.Close()
}

// contentMD5 returns the one checksum that every S3 server verifies, and rewinds the
// file. Many refuse the SDK's newer ones, or store their trailers as part of the object.
func contentMD5(file *os.File) (string, error) {
	hash := md5.New()
	if _, err := io.Copy(hash, file); err != nil {
		return "", err
	}
	_, err := file.Seek(0, io.SeekStart)
	return base64.StdEncoding.EncodeToString(hash.Sum(nil)), err
}

// Sync has nothing to do: an object that exists is durable.
func (*bucket) Sync(...string) error { return nil }

func (b *bucket) Remove(ctx context.Context, key string) error {
	if path, found, _ := b.cache.find(b.name, b.prefix, key); found {
		_ = os.Remove(path) // otherwise it expires
	}
	err := b.on(ctx, "delete", key, func(client *s3.Client, object *string) error {
		_, err := client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &b.name, Key: object})
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (b *bucket) Walk(ctx context.Context, visit func(Entry)) error {
	return b.on(ctx, listing, "", func(client *s3.Client, prefix *string) error {
		for pages := s3.NewListObjectsV2Paginator(client, &s3.ListObjectsV2Input{Bucket: &b.name, Prefix: prefix}); pages.HasMorePages(); {
			page, err := pages.NextPage(ctx)
			if err != nil {
				return err
			}
			for _, object := range page.Contents {
				visit(Entry{strings.TrimPrefix(aws.ToString(object.Key), b.prefix), aws.ToInt64(object.Size), aws.ToTime(object.LastModified)})
			}
		}
		return nil
	})
}
