package datafile

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lakepact/lakepact/internal/reason"
)

// Buckets reads objects in S3. A stamp is never empty, and changes with the object's content.
type Buckets interface {
	// List visits the objects whose keys start with prefix. Unless deep is set, it leaves out those in folders below that.
	List(ctx context.Context, bucket, prefix string, deep bool, visit func(key, stamp string)) error
	Stamp(ctx context.Context, bucket, key string) (string, error)
	// Local returns a path on this machine that holds the object, and fails if that no longer has this stamp.
	Local(ctx context.Context, bucket, key, stamp string) (string, error)
}

var (
	urlScheme = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+.-]*)://`)
	// A bucket's name cannot be an address, so it never decides where credentials go.
	bucketName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{1,254}$`)
	urlQuery   = regexp.MustCompile(`\?[\w.-]+=`)
	// urlSecrets finds the user and password of a URL, and its query.
	urlSecrets = regexp.MustCompile(`://([^\s"']*)@|://[^\s"']*?\?([\w.-]+=[^\s"']*)`)
)

// IsURL reports whether a pattern is a URL, and not the name of a local file.
func IsURL(pattern string) bool {
	if !urlScheme.MatchString(pattern) {
		return false
	}
	_, err := os.Stat(pattern)
	return err != nil
}

// CheckURL says why a URL cannot be read. It repeats only the scheme, since the rest may hold a secret.
func CheckURL(url string) error { return reason.With("invalid-url", faultOfURL(url)) }

func faultOfURL(url string) error {
	scheme := urlScheme.FindStringSubmatch(url)[1]
	bucket, key := splitURL(url)
	switch lower := strings.ToLower(scheme); {
	case lower == "file":
		return errors.New("a file:// URL cannot be read; give the file's path")
	case lower == "s3a" || lower == "s3n" || lower == "s3" && scheme != lower:
		return fmt.Errorf("a URL that starts with %s:// cannot be read; write s3://", scheme)
	case scheme != "s3":
		return fmt.Errorf("a URL that starts with %s:// cannot be read; download the file, or give a path or an s3:// URL", scheme)
	case !bucketName.MatchString(bucket) || urlQuery.MatchString(key):
		return errors.New("an s3:// URL is s3://BUCKET/KEY, with no user, port or query; credentials and the endpoint come from your AWS settings")
	}
	return nil
}

// HideSecrets puts stars over whatever may be a secret in the URLs of a text.
func HideSecrets(text string) string {
	for _, at := range urlSecrets.FindAllStringSubmatchIndex(text, -1) {
		start, end := max(at[2], at[4]), max(at[3], at[5])
		text = text[:start] + strings.Repeat("*", end-start) + text[end:]
	}
	return text
}

func splitURL(url string) (bucket, key string) {
	_, rest, _ := strings.Cut(url, "://")
	bucket, key, _ = strings.Cut(rest, "/")
	return bucket, key
}

func (l *Listing) addObjects(ctx context.Context, url string) error {
	if err := CheckURL(url); err != nil {
		return err
	}
	if l.buckets == nil {
		return fmt.Errorf("cannot read %s: this command reads only local files", url)
	}
	bucket, pattern := splitURL(url)
	wildcard := strings.IndexAny(pattern, "*?[")
	if pattern == "" || strings.HasSuffix(pattern, "/") {
		return fmt.Errorf("cannot read %s: it is a folder; name the files in it, as in %s/*.csv", url, strings.TrimSuffix(url, "/"))
	}
	if wildcard < 0 {
		stamp, err := l.buckets.Stamp(ctx, bucket, pattern)
		l.Files = append(l.Files, File{Name: url, Stamp: stamp})
		return err
	}
	root, stamps := "s3://"+bucket+"/", map[string]string{}
	var keys, skipped []string
	deep := strings.Contains(pattern[wildcard:], "/") || strings.Contains(pattern, "**")
	err := l.buckets.List(ctx, bucket, pattern[:wildcard], deep, func(key, stamp string) {
		switch matches, hidden := matchKey(pattern, key); {
		case key == pattern || matches:
			keys, stamps[key] = append(keys, key), stamp
		case hidden != "":
			skipped = append(skipped, root+hidden+skipsHidden)
		}
	})
	if err != nil {
		return err
	}
	if stamps[pattern] != "" { // A name that exists is never taken for a pattern.
		keys, skipped = []string{pattern}, nil
	}
	if len(keys) == 0 {
		return fmt.Errorf("%w %s", ErrNoMatch, url)
	}
	for _, key := range inNameOrder(keys) {
		l.Files = append(l.Files, File{Name: root + key, Stamp: stamps[key]})
	}
	slices.Sort(skipped)
	l.notes = append(l.notes, slices.Compact(skipped)...)
	return nil
}

// matchKey matches as a glob does in a folder. If only a hidden name keeps ** from the key, it gives the key up to that name.
func matchKey(pattern, key string) (matches bool, hidden string) {
	pattern = plainBraces.Replace(pattern)
	fits := func(pattern, name string) bool {
		ok, _ := doublestar.Match(pattern, name) // A pattern that is not valid matches nothing.
		return ok
	}
	// A key that ends in a slash stands for an empty folder.
	if strings.HasSuffix(key, "/") || isHadoopMarker(key) || !fits(pattern, key) {
		return false, ""
	}
	if fits(strings.ReplaceAll(pattern, "**", "*"), key) {
		return true, ""
	}
	names := strings.Split(key, "/")
	for i, name := range names {
		isNamed := func(part string) bool { return strings.HasPrefix(part, ".") && fits(part, name) }
		if strings.HasPrefix(name, ".") && !slices.ContainsFunc(strings.Split(pattern, "/"), isNamed) {
			return false, path.Join(names[:i+1]...)
		}
	}
	return true, ""
}
