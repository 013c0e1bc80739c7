package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/bloberror"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/service"

	"github.com/icetrial/icetrial/internal/config"
	"github.com/icetrial/icetrial/internal/secret"
)

// Azure reaches Blob Storage or Data Lake Storage.
type Azure config.Azure

type azure struct{ account *service.Client }

// azureHost matches the only hosts that a table's paths may send the user's credentials to.
var azureHost = regexp.MustCompile(
	`^([a-z0-9-]+)\.(?:dfs|blob)\.(core\.(?:windows|usgovcloudapi)\.net|core\.chinacloudapi\.cn|fabric\.microsoft\.com)$`,
)

// splitAzure reads SCHEME://CONTAINER@HOST/NAME, and Snowflake's azure://HOST/CONTAINER/NAME.
func splitAzure(uri string) (containerName, host, name string) {
	authority, name := splitURI(uri)
	if strings.HasPrefix(uri, "azure://") {
		containerName, name, _ = strings.Cut(name, "/")
		return containerName, authority, name
	}
	containerName, host, _ = strings.Cut(authority, "@")
	return containerName, host, name
}

func (a Azure) newClient(host string, transport http.RoundTripper, secrets *secret.Set) (*azure, error) {
	if a == (Azure{Endpoint: a.Endpoint}) {
		a.AccountKey, a.SASToken = os.Getenv("AZURE_STORAGE_KEY"), os.Getenv("AZURE_STORAGE_SAS_TOKEN")
		a.ConnectionString = os.Getenv("AZURE_STORAGE_CONNECTION_STRING")
	}
	a.SASToken = strings.TrimPrefix(a.SASToken, "?")
	query, _ := url.ParseQuery(a.SASToken)
	secrets.Add(a.AccountKey, a.SASToken, a.ConnectionString, query.Get("sig"))
	account, _, _ := strings.Cut(host, ".")
	if match := azureHost.FindStringSubmatch(host); match != nil && a.Endpoint == "" {
		a.Endpoint = "https://" + account + ".blob." + match[2]
	}
	options := &service.ClientOptions{ClientOptions: azcore.ClientOptions{
		Transport: &http.Client{Transport: transport}, Retry: policy.RetryOptions{RetryDelay: 200 * time.Millisecond},
	}}
	var client *service.Client
	var err error
	switch {
	case a.ConnectionString != "":
		client, err = service.NewClientFromConnectionString(a.ConnectionString, options)
	case a.Endpoint == "":
		err = fmt.Errorf("%w %q, which is not one of Azure's hosts; give the storage's endpoint", ErrNoStore, host)
	case a.AccountKey != "":
		var key *service.SharedKeyCredential
		key, err = service.NewSharedKeyCredential(account, a.AccountKey)
		if err == nil {
			client, err = service.NewClientWithSharedKeyCredential(a.Endpoint, key, options)
		}
	case a.SASToken != "" || a.Anonymous || !strings.HasPrefix(a.Endpoint, "https:"):
		client, err = service.NewClientWithNoCredential(a.Endpoint+"?"+a.SASToken, options)
	default:
		var identity *azidentity.DefaultAzureCredential
		identity, err = azidentity.NewDefaultAzureCredential(&azidentity.DefaultAzureCredentialOptions{
			ClientOptions: azcore.ClientOptions{Retry: policy.RetryOptions{TryTimeout: silenceLimit}},
		})
		if err == nil {
			client, err = service.NewClient(a.Endpoint, identity, options)
		}
	}
	return &azure{client}, err
}

const (
	azureRead  = "the role Storage Blob Data Reader, or a SAS with read and list"
	azureWrite = "the role Storage Blob Data Contributor, or a SAS with write and delete"
)

func azureError(ctx context.Context, uri, permission string, err error) error {
	if bloberror.HasCode(err, bloberror.BlobArchived) {
		return failure(ctx, uri, 0, "", errArchived)
	}
	if bloberror.HasCode(err, bloberror.BlobNotFound, bloberror.ContainerNotFound) {
		return fs.ErrNotExist
	}
	reply := &azcore.ResponseError{}
	if errors.As(err, &reply) {
		err = fmt.Errorf("status %d %s", reply.StatusCode, reply.ErrorCode) // the SDK's own text takes a page
	}
	return failure(ctx, uri, reply.StatusCode, permission, err)
}

func (a *azure) blob(uri string) *blob.Client {
	containerName, _, name := splitAzure(uri)
	return a.account.NewContainerClient(containerName).NewBlobClient(name)
}

func azureInfo(uri string, size *int64, etag *azcore.ETag) Info {
	info := Info{URI: uri, Size: -1}
	if size != nil {
		info.Size = *size
	}
	if etag != nil {
		info.ETag = strings.Trim(string(*etag), `"`) // a listing has no quotes
	}
	return info
}

func (a *azure) Stat(ctx context.Context, uri string) (Info, error) {
	reply, err := a.blob(uri).GetProperties(ctx, nil)
	if err != nil {
		return Info{}, azureError(ctx, uri, azureRead, err)
	}
	info := azureInfo(uri, reply.ContentLength, reply.ETag)
	if reply.LastModified != nil {
		info.Written = *reply.LastModified
	}
	return info, nil
}

func (a *azure) get(ctx context.Context, uri string, part *span) (io.ReadCloser, Info, error) {
	options := &blob.DownloadStreamOptions{}
	if part != nil {
		etag := azcore.ETag(`"` + part.etag + `"`)
		options.Range = blob.HTTPRange{Offset: part.offset, Count: part.length}
		options.AccessConditions = &blob.AccessConditions{
			ModifiedAccessConditions: &blob.ModifiedAccessConditions{IfMatch: &etag},
		}
	}
	reply, err := a.blob(uri).DownloadStream(ctx, options)
	if err != nil {
		return nil, Info{}, azureError(ctx, uri, azureRead, err)
	}
	return reply.Body, azureInfo(uri, reply.ContentLength, reply.ETag), nil
}

func (a *azure) List(ctx context.Context, prefix string, visit func(Info) error) error {
	containerName, _, name := splitAzure(prefix)
	root := strings.TrimSuffix(strings.TrimSuffix(prefix, name), "/") + "/"
	pages := a.account.NewContainerClient(containerName).
		NewListBlobsFlatPager(&container.ListBlobsFlatOptions{Prefix: &name})
	for pages.More() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return azureError(ctx, prefix, azureRead, err)
		}
		for _, item := range page.Segment.BlobItems {
			err := visit(azureInfo(root+*item.Name, item.Properties.ContentLength, item.Properties.ETag))
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *azure) put(ctx context.Context, uri string, data []byte) error {
	containerName, _, name := splitAzure(uri)
	_, err := a.account.NewContainerClient(containerName).NewBlockBlobClient(name).UploadBuffer(ctx, data, nil)
	if err != nil {
		return azureError(ctx, uri, azureWrite, err)
	}
	return nil
}

func (a *azure) remove(ctx context.Context, uri string) error {
	if _, err := a.blob(uri).Delete(ctx, nil); err != nil {
		return azureError(ctx, uri, azureWrite, err)
	}
	return nil
}
