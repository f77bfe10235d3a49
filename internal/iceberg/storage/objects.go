package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
)

// Objects reads data files in any bucket, with the same settings as a warehouse.
// Unlike a warehouse's files they may change, so each is named with its stamp.
type Objects struct {
	cache  *cache
	client func() (*s3.Client, error)
}

// NewObjects reads no settings and sends nothing until it is used.
func NewObjects() *Objects { return &Objects{cache: &cache{}, client: sync.OnceValues(connect)} }

var errRequest = errors.New("a request to S3 failed")

func (o *Objects) on(ctx context.Context, verb, bucket, key string, do func(*s3.Client) error) error {
	client, err := o.client()
	if err != nil {
		return err
	}
	err = do(client)
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	what := fmt.Sprintf("cannot %s s3://%s/%s", verb, bucket, key)
	if refused, answered := errors.AsType[smithy.APIError](err); answered && refused.ErrorCode() == "PreconditionFailed" {
		return fmt.Errorf("%s: it changed while it was read; try again", what)
	}
	err = explain(errRequest, what, err)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: there is no such object; check the bucket and the key, or end a folder's name with a glob such as /*.csv", what)
	}
	return err
}

// stampOf is an object's size and ETag, or its time on a server that gives no ETag.
func stampOf(size *int64, tag *string, modified *time.Time) string {
	if plain := strings.Trim(aws.ToString(tag), `"`); plain != "" {
		return fmt.Sprint(aws.ToInt64(size), " ", plain)
	}
	return fmt.Sprint(aws.ToInt64(size), "@", aws.ToTime(modified).Unix())
}

// List visits the objects whose keys start with prefix. Unless deep is set, it leaves out those in folders below that.
func (o *Objects) List(ctx context.Context, bucket, prefix string, deep bool, visit func(key, stamp string)) error {
	request := &s3.ListObjectsV2Input{Bucket: &bucket, Prefix: &prefix}
	if !deep {
		request.Delimiter = new("/")
	}
	return o.on(ctx, listing, bucket, prefix, func(client *s3.Client) error {
		for pages := s3.NewListObjectsV2Paginator(client, request); pages.HasMorePages(); {
			page, err := pages.NextPage(ctx)
			if err != nil {
				return err
			}
			for _, object := range page.Contents {
				visit(aws.ToString(object.Key), stampOf(object.Size, object.ETag, object.LastModified))
			}
		}
		return nil
	})
}

// Stamp finds one object, and needs no right to list its bucket.
func (o *Objects) Stamp(ctx context.Context, bucket, key string) (stamp string, err error) {
	err = o.on(ctx, "read", bucket, key, func(client *s3.Client) error {
		reply, err := client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &bucket, Key: &key})
		if err == nil {
			stamp = stampOf(reply.ContentLength, reply.ETag, reply.LastModified)
		}
		return err
	})
	return stamp, err
}

// Local returns a path on this machine that holds the object, and fails if that no longer has this stamp.
func (o *Objects) Local(ctx context.Context, bucket, key, stamp string) (path string, err error) {
	err = o.on(ctx, "read", bucket, key, func(client *s3.Client) error {
		// Two servers may have buckets of one name.
		version := fmt.Sprintf("%q %q %q", aws.ToString(client.Options().BaseEndpoint), key, stamp)
		var found bool
		if path, found, err = o.cache.find(bucket, version, "object"); found || err != nil {
			return err
		}
		request := &s3.GetObjectInput{Bucket: &bucket, Key: &key}
		if _, tag, ok := strings.Cut(stamp, " "); ok {
			request.IfMatch = new(`"` + tag + `"`)
		}
		return get(ctx, client, request, func(body io.Reader) error { return o.cache.fill(path, body) })
	})
	return path, err
}
