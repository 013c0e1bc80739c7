package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/ec2rolecreds"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/logging"

	"github.com/icetrial/icetrial/internal/config"
	"github.com/icetrial/icetrial/internal/secret"
)

// signInLimit is how long it may take to obtain credentials.
const signInLimit = time.Minute

// AWS reaches S3, or another of Amazon's services.
type AWS config.AWS

// Keys returns fixed credentials, or nil if there is no access key.
func Keys(accessKey, secretKey, sessionToken string) aws.CredentialsProvider {
	if accessKey == "" {
		return nil
	}
	return credentials.NewStaticCredentialsProvider(accessKey, secretKey, sessionToken)
}

// session is what the SDK found for one service.
type session struct {
	endpoint, region string
	// credentials is nil when there are none.
	credentials aws.CredentialsProvider
}

// signIn runs the SDK's chain for the service with the given SDK id, such as S3. lastEndpoint counts if no other
// is set.
// Every credential that it yields, now or later, is added to secrets.
func (a AWS) signIn(ctx context.Context, service, lastEndpoint string, secrets *secret.Set) (session, error) {
	load := func(more ...func(*awsconfig.LoadOptions) error) (aws.Config, error) {
		return awsconfig.LoadDefaultConfig(ctx, append(
			more,
			awsconfig.WithSharedConfigProfile(a.Profile),
			awsconfig.WithRegion(a.Region),
			awsconfig.WithLogger(logging.Nop{}),
			awsconfig.WithCredentialsCacheOptions(
				func(o *aws.CredentialsCacheOptions) { o.ExpiryWindow = time.Minute },
			),
		)...)
	}
	cfg, err := load()
	if err != nil {
		return session{}, fmt.Errorf("the AWS settings: %w", err)
	}
	s := session{endpoint: cmp.Or(a.Endpoint, configuredEndpoint(ctx, cfg, service), lastEndpoint), region: cfg.Region}
	more := stsAt(cfg.BaseEndpoint)
	if s.endpoint != "" && !isAmazon(s.endpoint) {
		// An instance's role means nothing to another vendor's service.
		more = append(more, awsconfig.WithEC2IMDSClientEnableState(imds.ClientDisabled))
	}
	if cfg.Region == "" {
		// STS needs a region to assume a role in, and this one is the global endpoint's.
		more = append(more, awsconfig.WithDefaultRegion("aws-global"))
	}
	if cfg, err = load(more...); err != nil {
		return session{}, fmt.Errorf("the AWS settings: %w", err)
	}
	provider := cfg.Credentials
	if a.AccessKey != "" || a.Anonymous {
		provider = Keys(a.AccessKey, a.SecretKey, a.SessionToken)
	}
	if provider == nil {
		return s, nil
	}
	s.credentials = aws.CredentialsProviderFunc(func(ctx context.Context) (aws.Credentials, error) {
		keys, err := provider.Retrieve(ctx)
		for _, value := range []*string{&keys.AccessKeyID, &keys.SecretAccessKey, &keys.SessionToken} {
			*value = strings.TrimSpace(*value) // a secret read from a file often ends in a line break
			secrets.Add(*value)
		}
		return keys, err
	})
	ctx, cancel := context.WithTimeout(ctx, signInLimit)
	defer cancel()
	_, err = s.credentials.Retrieve(ctx)
	// The instance's role is the end of the chain, so its failure means that nothing is set up.
	if err != nil && a.Profile == "" && aws.IsCredentialsProvider(provider, (*ec2rolecreds.Provider)(nil)) {
		s.credentials, err = nil, nil
	} else if err != nil {
		err = fmt.Errorf("cannot sign in to AWS: %w", err)
	}
	return s, err
}

// stsAt makes the chain assume roles at the endpoint that is set for all services, as the AWS CLI does.
// The SDK builds its chain before it reads that setting.
func stsAt(endpoint *string) []func(*awsconfig.LoadOptions) error {
	moved := func(client *sts.Client) *sts.Client {
		return sts.New(client.Options(), func(o *sts.Options) { o.BaseEndpoint = cmp.Or(o.BaseEndpoint, endpoint) })
	}
	return []func(*awsconfig.LoadOptions) error{
		awsconfig.WithAssumeRoleCredentialOptions(func(o *stscreds.AssumeRoleOptions) {
			if client, ok := o.Client.(*sts.Client); ok {
				o.Client = moved(client)
			}
		}),
		awsconfig.WithWebIdentityRoleCredentialOptions(func(o *stscreds.WebIdentityRoleOptions) {
			if client, ok := o.Client.(*sts.Client); ok {
				o.Client = moved(client)
			}
		}),
	}
}

// configuredEndpoint returns the endpoint that the environment or the profile gives for a service.
func configuredEndpoint(ctx context.Context, cfg aws.Config, service string) string {
	type endpoints interface {
		GetServiceBaseEndpoint(context.Context, string) (string, bool, error)
	}
	for _, source := range cfg.ConfigSources {
		if source, ok := source.(endpoints); ok {
			if endpoint, found, _ := source.GetServiceBaseEndpoint(ctx, service); found {
				return endpoint
			}
		}
	}
	return aws.ToString(cfg.BaseEndpoint)
}

func isAmazon(endpoint string) bool {
	u, err := url.Parse(endpoint)
	return err == nil && amazonHost.MatchString(u.Hostname())
}

var amazonHost = regexp.MustCompile(`\.(amazonaws\.com(\.cn)?|api\.aws)$`)

func amazonEndpoint(service, region string) string {
	endpoint := "https://" + strings.ToLower(service) + "." + region + ".amazonaws.com"
	if strings.HasPrefix(region, "cn-") {
		endpoint += ".cn"
	}
	return endpoint
}

func (settings Settings) newS3(ctx context.Context) (*S3, error) {
	a, transport := settings.AWS, settings.Transport
	if settings.sign != nil {
		a.Region, a.Anonymous, a.AccessKey, a.Profile = cmp.Or(a.Region, "us-east-1"), true, "", ""
		transport = remoteSigner{settings.sign, a.Region, transport}
	}
	s, err := a.signIn(ctx, "S3", settings.lastEndpoint, settings.Secrets)
	if err != nil {
		return nil, err
	}
	ownPartition := strings.HasPrefix(s.region, "cn-") || strings.HasPrefix(s.region, "us-gov-")
	switch {
	case s.endpoint == "" && (a.Region != "" || ownPartition):
		s.endpoint = amazonEndpoint("S3", s.region)
	case s.endpoint == "" || isAmazon(s.endpoint):
		// A profile's region says where its user works, and not where a bucket is.
		s.region = a.Region
	}
	if s.endpoint == "" && s.credentials == nil && !a.Anonymous {
		return nil, fmt.Errorf("%w S3: %s; for another store, give --s3-endpoint or its endpoint",
			ErrNoStore, noAWSCredentials)
	}
	return NewS3(S3Options{
		Endpoint:      s.endpoint,
		Region:        s.region,
		Credentials:   s.credentials,
		Transport:     Retrying(transport),
		Retries:       true,
		RequesterPays: a.RequesterPays,
		CustomerKey:   a.CustomerKey,
		KMSKey:        settings.kmsKey,
	})
}

const noAWSCredentials = "the AWS SDK finds no credentials; name a profile, or set the usual variables"

// Signer signs requests to one of Amazon's services. It signs in at its first use.
type Signer struct {
	AWS
	// Service is the name that requests are signed for, such as glue.
	Service string
	Next    http.RoundTripper
	Secrets *secret.Set

	mu      sync.Mutex
	session *session
}

// SignerFor returns the signer of a catalog of Amazon's. That is read as the same user as its files, unless it has a
// profile of its own.
func SignerFor(c config.Catalog, files AWS, next http.RoundTripper, secrets *secret.Set) *Signer {
	s := &Signer{AWS: files, Service: c.Service, Next: next, Secrets: secrets}
	if c.Profile != "" {
		s.AWS = AWS{Profile: c.Profile}
	}
	s.Endpoint, s.Region, s.Anonymous = c.URL, cmp.Or(c.Region, s.Region), false
	return s
}

func (s *Signer) current(ctx context.Context) (*session, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.session != nil {
		return s.session, nil
	}
	found, err := s.signIn(ctx, s.Service, "", s.Secrets)
	switch {
	case err != nil:
		return nil, err
	case found.credentials == nil:
		return nil, errors.New(noAWSCredentials)
	case found.region == "":
		return nil, fmt.Errorf("the region of %s is not known; give the catalog's region, or set AWS_REGION", s.Service)
	}
	s.session = &found
	return s.session, nil
}

// URL returns the service's endpoint.
func (s *Signer) URL(ctx context.Context) (string, error) {
	current, err := s.current(ctx)
	if err != nil {
		return "", err
	}
	return cmp.Or(current.endpoint, amazonEndpoint(s.Service, current.region)), nil
}

// RoundTrip signs a request with SigV4. A redirect to another host gets no signature.
func (s *Signer) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	current, err := s.current(ctx)
	if err != nil {
		return nil, err
	}
	if request.Response != nil && request.Response.Request.URL.Host != request.URL.Host {
		return s.Next.RoundTrip(request)
	}
	keys, err := current.credentials.Retrieve(ctx)
	if err != nil {
		return nil, err
	}
	hash := sha256.New()
	if request.GetBody != nil {
		body, err := request.GetBody()
		if err != nil {
			return nil, err
		}
		if _, err := io.Copy(hash, body); err != nil {
			return nil, err
		}
	}
	signed, sum := request.Clone(ctx), hex.EncodeToString(hash.Sum(nil))
	signed.Header.Set("X-Amz-Content-Sha256", sum)
	if err := v4.NewSigner().SignHTTP(ctx, keys, signed, sum, s.Service, current.region, time.Now()); err != nil {
		return nil, err
	}
	return s.Next.RoundTrip(signed)
}
