package stack

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/icetrial/icetrial/internal/config"
	"github.com/icetrial/icetrial/internal/store"
)

// Store is the S3 store, as this host reaches it.
type Store struct {
	// Store's Endpoint is a URL, at which buckets are addressed by path. A run may make its own folder under
	// Prefix. Version is empty for an attached store, unless the config gives it.
	config.Store
	Client   *store.S3
	Attached bool
}

// Location returns the s3:// URL of the prefix, without a final slash.
func (s Store) Location() string {
	return strings.TrimSuffix("s3://"+s.Bucket+"/"+s.Prefix, "/")
}

func (s *Stack) startStore(ctx context.Context) error {
	if own := s.options.Config.Store; own != nil {
		if err := s.connectStore(*own); err != nil {
			return err
		}
		s.Store.Attached, s.storeInside = true, own.Endpoint
		if s.Runtime == "docker" && relaysStore(s.options) {
			s.storeInside = "http://" + relayAddress(storeLane)
		}
		if own.Region == "" {
			s.Store.Region = s.Store.Client.RegionOf(ctx, s.Store.Bucket)
		}
		return s.Store.check(ctx)
	}
	spec := builtin(storeName)
	prepared, err := s.prepare(ctx, spec)
	if err != nil {
		return err
	}
	ours := config.Store{
		Region:    "us-east-1",
		Bucket:    "icetrial",
		Version:   spec.Version,
		AccessKey: s.newSecret(),
		SecretKey: s.newSecret(),
	}
	started, err := s.startService(ctx, launch{spec: spec, artifact: prepared, keepsData: true, env: storeKeys(ours)})
	if err != nil {
		return err
	}
	ours.Endpoint, s.storeInside = "http://"+loopback(started.port), "http://"+s.runtime.inside(started.launch)
	if err := s.connectStore(ours); err != nil {
		return err
	}
	return s.Store.Client.MakeBucket(ctx, s.Store.Location())
}

func (s *Stack) connectStore(c config.Store) error {
	transport := s.newTransport(c.TLS)
	transport.DisableCompression = true
	client, err := store.NewS3(store.S3Options{
		Endpoint: c.Endpoint, Region: c.Region, Transport: store.LimitSilence(transport),
		Credentials: store.Keys(c.AccessKey, c.SecretKey, c.SessionToken),
	})
	s.Store = Store{Store: c, Client: client}
	return err
}

// newTransport honours the user's proxy, which net/http never applies to loopback.
func (s *Stack) newTransport(tls *config.TLS) *http.Transport {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.TLSClientConfig = tls.Client()
	transport.MaxIdleConnsPerHost = 64
	s.onClose(func() error {
		transport.CloseIdleConnections()
		return nil
	})
	return transport
}

// check lists under the prefix of an attached store, which is all that a narrow policy allows. It writes to ours, since
// a store on a full disk still answers, and the engines whose writes it turns away would seem to be at fault.
func (s Store) check(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, healthLimit)
	defer cancel()
	if !s.Attached {
		// Replacing an object needs as much room as making one, so the probe can stay.
		const size = 64 << 10
		probe := s.Location() + "/icetrial-health/probe"
		if err := s.Client.Put(ctx, probe, bytes.NewReader(make([]byte, size)), size); err != nil {
			return fmt.Errorf("the store at %s takes no writes: %w", s.Endpoint, err)
		}
		return nil
	}
	if err := s.Client.CanList(ctx, s.Location()+"/icetrial-health/"); err != nil {
		return fmt.Errorf("the store at %s cannot list %s: %w", s.Endpoint, s.Location(), err)
	}
	return nil
}

// checkStore first looks for a full disk under the services, as that says more than the store's own error.
func (s *Stack) checkStore(ctx context.Context) error {
	if s.run != nil {
		if err := s.run.CheckRoom(); err != nil {
			return err
		}
	}
	return s.Store.check(ctx)
}

func storeKeys(c config.Store) map[string]string {
	return map[string]string{
		"AWS_REGION":                c.Region,
		"AWS_ACCESS_KEY_ID":         c.AccessKey,
		"AWS_SECRET_ACCESS_KEY":     c.SecretKey,
		"AWS_EC2_METADATA_DISABLED": "true",
	}
}

// storeClient returns the launch of a service that uses the store.
func (s *Stack) storeClient(spec Spec, prepared artifact) launch {
	l := launch{spec: spec, artifact: prepared, files: map[string][]byte{}, env: storeKeys(s.Store.Store)}
	l.env["ICETRIAL_S3_ENDPOINT"] = s.storeInside
	if s.Store.SessionToken != "" {
		l.env["AWS_SESSION_TOKEN"] = s.Store.SessionToken
	}
	if tls := s.Store.TLS; tls != nil && tls.CA != nil {
		l.files["ICETRIAL_CA_BUNDLE"] = tls.CA
	}
	maps.Copy(l.env, proxyFor(s.Store.Endpoint))
	return l
}

// proxyFor passes the user's proxy on only if the store is reached through it. All
// else that a service talks to is plain HTTP nearby, so only the HTTPS proxy is named.
func proxyFor(endpoint string) map[string]string {
	u, err := url.Parse(endpoint)
	if err != nil || u.Scheme != "https" {
		return nil
	}
	proxy, err := http.ProxyFromEnvironment(&http.Request{URL: u})
	if err != nil || proxy == nil {
		return nil
	}
	return map[string]string{"HTTPS_PROXY": proxy.String(), "https_proxy": proxy.String()}
}
