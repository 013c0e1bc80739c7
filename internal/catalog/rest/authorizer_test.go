package rest

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/icetrial/icetrial/internal/config"
	"github.com/icetrial/icetrial/internal/secret"
	"github.com/icetrial/icetrial/internal/store"
)

// issuer is an OAuth2 catalog that honours only its newest token.
type issuer struct {
	lifetime, refusal int
	next              http.Handler

	mu      sync.Mutex
	issued  int
	valid   string
	applied []string
}

func (i *issuer) revoke() {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.valid = ""
}

func (i *issuer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	i.mu.Lock()
	defer i.mu.Unlock()
	switch {
	case r.URL.Path == "/v1/oauth/tokens" && (r.FormValue("client_secret") != "the-secret" || r.Header.Get("Realm") != "ours"):
		http.Error(w, "no client has the secret "+r.FormValue("client_secret"), http.StatusBadRequest)
	case r.URL.Path == "/v1/oauth/tokens":
		i.issued++
		i.valid = fmt.Sprint("token-", i.issued)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"access_token":%q,"token_type":"bearer","expires_in":%d}`, i.valid, i.lifetime)
	case r.Header.Get("Authorization") != "Bearer "+i.valid || i.valid == "":
		w.WriteHeader(i.refusal)
	case i.next != nil:
		i.next.ServeHTTP(w, r)
	default:
		body, _ := io.ReadAll(r.Body)
		i.applied = append(i.applied, string(body))
		if string(body) == "breaks" {
			w.WriteHeader(http.StatusInternalServerError)
		}
	}
}

func (i *issuer) serve(t *testing.T) config.Catalog {
	server := httptest.NewUnstartedServer(i)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	pool := x509.NewCertPool()
	pool.AddCert(server.Certificate())
	return config.Catalog{
		URL:     server.URL,
		Headers: map[string]string{"Realm": "ours"},
		TLS:     &config.TLS{Config: &tls.Config{RootCAs: pool}},
		OAuth2:  &config.OAuth2{URL: server.URL + "/v1/oauth/tokens", ClientID: "id", ClientSecret: "the-secret"},
	}
}

type client struct {
	Catalog
	secrets secret.Set
}

func connected(t *testing.T, catalog config.Catalog) *client {
	s, transport := &client{}, &http.Transport{TLSClientConfig: catalog.TLS.Client()}
	s.secrets.Add(catalog.OAuth2.ClientSecret)
	s.Catalog = Connect(catalog, store.AWS{}, transport, &s.secrets)
	t.Cleanup(transport.CloseIdleConnections)
	return s
}

func (s *client) config(t *testing.T) error {
	_, err := s.Namespace(t.Context(), "sales")
	return err
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("want an error with %q, got %v", part, err)
		}
	}
}

func post(t *testing.T, s *client, url, body string) int {
	t.Helper()
	response, err := (&http.Client{Transport: s.Transport}).Post(
		url, "text/plain", io.NopCloser(strings.NewReader(body)),
	)
	if err != nil {
		t.Fatal(err)
	}
	_ = response.Body.Close()
	return response.StatusCode
}

func TestRefusedTokenIsRenewedAndEachCommitLandsOnce(t *testing.T) {
	for _, refusal := range []int{http.StatusUnauthorized, statusTokenExpired} {
		catalog := &issuer{lifetime: 3600, refusal: refusal}
		s := connected(t, catalog.serve(t))
		statuses := []int{post(t, s, s.URL, "a"), post(t, s, s.URL, "breaks")}
		catalog.revoke()
		statuses = append(statuses, post(t, s, s.URL, "b"))
		if !slices.Equal(statuses, []int{200, 500, 200}) ||
			!slices.Equal(catalog.applied, []string{"a", "breaks", "b"}) ||
			catalog.issued != 2 {
			t.Errorf("statuses %v, commits %q, %d tokens", statuses, catalog.applied, catalog.issued)
		}
		if got := s.secrets.Redact("token-1 token-2"); got != "[redacted] [redacted]" {
			t.Errorf("issued tokens show as %q", got)
		}
	}
}

func TestTokenIsRenewedBeforeItExpires(t *testing.T) {
	catalog := &issuer{lifetime: 1, refusal: http.StatusForbidden}
	s := connected(t, catalog.serve(t))
	post(t, s, s.URL, "a")
	catalog.revoke()
	if status := post(t, s, s.URL, "b"); status != http.StatusOK {
		t.Errorf("the status is %d", status)
	}
}

func TestTokenGoesToNoOtherHost(t *testing.T) {
	var seen http.Header
	other := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { seen = r.Header }))
	defer other.Close()
	post(t, connected(t, (&issuer{}).serve(t)), other.URL, "")
	if seen == nil || seen.Get("Authorization")+seen.Get("Realm") != "" {
		t.Errorf("it saw %v", seen)
	}
}

func TestWrongSecretAndUnknownAuthorityAreNamed(t *testing.T) {
	catalog := (&issuer{}).serve(t)
	catalog.OAuth2.ClientSecret = "a-wrong-one"
	wantError(t, connected(t, catalog).config(t), "no OAuth2 token", "has the secret [redacted]")
	catalog.TLS = nil
	wantError(t, connected(t, catalog).config(t), "certificate")
}
