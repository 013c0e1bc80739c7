package store

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"
	"google.golang.org/api/storage/v1"

	"github.com/icetrial/icetrial/internal/config"
	"github.com/icetrial/icetrial/internal/secret"
)

// GCS reaches Google Cloud Storage.
type GCS config.GCS

type gcs struct{ objects *storage.ObjectsService }

func (g GCS) newClient(
	ctx context.Context, transport http.RoundTripper, secrets *secret.Set, writes bool,
) (*gcs, error) {
	endpoint := cmp.Or(g.Endpoint, os.Getenv("STORAGE_EMULATOR_HOST"), "https://storage.googleapis.com")
	if !strings.Contains(endpoint, "://") {
		endpoint = "http://" + endpoint
	}
	transport = Retrying(transport)
	if g.UserProject != "" {
		transport = billedTo{g.UserProject, transport}
	}
	scope := storage.DevstorageReadOnlyScope
	if writes {
		scope = storage.DevstorageReadWriteScope
	}
	if g.Token != "" {
		transport = &oauth2.Transport{
			Base:   transport,
			Source: oauth2.StaticTokenSource(&oauth2.Token{AccessToken: g.Token}),
		}
	} else if !g.Anonymous && strings.HasPrefix(endpoint, "https:") { // the user's own token never travels in the clear
		lasting := context.WithValue(context.WithoutCancel(ctx), oauth2.HTTPClient, &http.Client{Timeout: signInLimit})
		tokens, err := google.DefaultTokenSource(lasting, scope)
		if err != nil {
			return nil, fmt.Errorf("%w Google Cloud Storage: %w", ErrNoStore, err)
		}
		transport = &oauth2.Transport{Base: transport, Source: hiddenTokens{tokens, secrets}}
	}
	service, err := storage.NewService(ctx, option.WithHTTPClient(&http.Client{Transport: transport}),
		option.WithEndpoint(strings.TrimSuffix(endpoint, "/")+"/storage/v1/"))
	if err != nil {
		return nil, err
	}
	return &gcs{service.Objects}, nil
}

// billedTo names the project that pays for the requests.
type billedTo struct {
	project string
	next    http.RoundTripper
}

func (b billedTo) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("X-Goog-User-Project", b.project)
	return b.next.RoundTrip(request)
}

type hiddenTokens struct {
	oauth2.TokenSource
	secrets *secret.Set
}

func (h hiddenTokens) Token() (*oauth2.Token, error) {
	token, err := h.TokenSource.Token()
	if err == nil {
		h.secrets.Add(token.AccessToken)
	}
	return token, err
}

func gcsError(ctx context.Context, uri, permission string, err error) error {
	reply := &googleapi.Error{}
	errors.As(err, &reply)
	// The API's own 404 comes with a document, and a gateway's does not.
	if reply.Code == http.StatusNotFound && reply.Message != "" {
		return fs.ErrNotExist
	}
	if strings.Contains(strings.ToLower(reply.Message+reply.Body), "requester pays") {
		err = fmt.Errorf("%w (name the project that pays as user-project under storage)", err)
	}
	return failure(ctx, uri, reply.Code, permission, err)
}

func gcsInfo(uri string, object *storage.Object) Info {
	written, _ := time.Parse(time.RFC3339, object.TimeCreated) // zero stands for unknown
	return Info{uri, int64(object.Size), strconv.FormatInt(object.Generation, 10), written}
}

func (g *gcs) Stat(ctx context.Context, uri string) (Info, error) {
	object, err := g.objects.Get(splitURI(uri)).Context(ctx).Do()
	if err != nil {
		return Info{}, gcsError(ctx, uri, "storage.objects.get", err)
	}
	return gcsInfo(uri, object), nil
}

func (g *gcs) get(ctx context.Context, uri string, part *span) (io.ReadCloser, Info, error) {
	call := g.objects.Get(splitURI(uri)).Context(ctx)
	if part != nil {
		call.Header().Set("Range", fmt.Sprintf("bytes=%d-%d", part.offset, part.offset+part.length-1))
		if generation, err := strconv.ParseInt(part.etag, 10, 64); err == nil {
			call.IfGenerationMatch(generation)
		}
	}
	response, err := call.Download()
	if reply := new(googleapi.Error); errors.As(err, &reply) && reply.Code == http.StatusNotFound {
		// A download's 404 has no document to say who sent it.
		if _, err := g.Stat(ctx, uri); err != nil {
			return nil, Info{}, err
		}
	}
	if err != nil {
		return nil, Info{}, gcsError(ctx, uri, "storage.objects.get", err)
	}
	info := Info{URI: uri, Size: response.ContentLength, ETag: response.Header.Get("X-Goog-Generation")}
	return response.Body, info, nil
}

func (g *gcs) List(ctx context.Context, prefix string, visit func(Info) error) error {
	bucket, key := splitURI(prefix)
	scheme, _, _ := strings.Cut(prefix, "://")
	for token := ""; ; {
		page, err := g.objects.List(bucket).Prefix(key).PageToken(token).Context(ctx).Do()
		if err != nil {
			return gcsError(ctx, prefix, "storage.objects.list", err)
		}
		for _, object := range page.Items {
			if err := visit(gcsInfo(scheme+"://"+bucket+"/"+object.Name, object)); err != nil {
				return err
			}
		}
		token = page.NextPageToken
		if token == "" {
			return nil
		}
	}
}

func (g *gcs) put(ctx context.Context, uri string, data []byte) error {
	bucket, name := splitURI(uri)
	_, err := g.objects.Insert(bucket, &storage.Object{Name: name}).Media(bytes.NewReader(data)).Context(ctx).Do()
	if err != nil {
		return gcsError(ctx, uri, "storage.objects.create", err)
	}
	return nil
}

func (g *gcs) remove(ctx context.Context, uri string) error {
	if err := g.objects.Delete(splitURI(uri)).Context(ctx).Do(); err != nil {
		return gcsError(ctx, uri, "storage.objects.delete", err)
	}
	return nil
}
