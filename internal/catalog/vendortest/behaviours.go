package vendortest

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
)

// tokenUses is how long a token lasts, so that every command has to renew one.
const tokenUses = 25

func (f *Front) issue(x *Exchange) {
	token := "token-" + rand.Text()
	f.tokens[token] = 0
	x.Status, x.Back = http.StatusOK, Object{"access_token": token, "token_type": "bearer", "expires_in": 3600}
}

func (f *Front) needsToken(x *Exchange) {
	token := strings.TrimPrefix(x.Header.Get("Authorization"), "Bearer ")
	if uses, issued := f.tokens[token]; issued && uses < tokenUses {
		f.tokens[token]++
	} else {
		x.Refuse(http.StatusUnauthorized, "NotAuthorizedException", "The token is missing or has expired")
	}
}

func issuesTokens(at, client, scope string) func(*Front, *Exchange) {
	return func(f *Front, x *Exchange) {
		if x.URL.Path != at {
			f.needsToken(x)
			return
		}
		form, _ := url.ParseQuery(string(x.Raw))
		id, secret, basic := x.BasicAuth()
		switch {
		case cmp.Or(id, form.Get("client_id")) != client || cmp.Or(secret, form.Get("client_secret")) != Secret,
			client == "" && (basic || form.Has("client_id")):
			x.Status, x.Back = http.StatusUnauthorized, Object{"error": "invalid_client"}
		case !strings.HasPrefix(form.Get("scope"), scope):
			x.Status, x.Back = http.StatusBadRequest, Object{"error": "invalid_scope"}
		default:
			f.issue(x)
		}
	}
}

const googleTokens = "/google/token"

func needsGoogle(f *Front, x *Exchange) {
	switch {
	case x.URL.Path == googleTokens:
		f.issue(x)
	case x.Header.Get("X-Goog-User-Project") == "":
		x.Status, x.Back = http.StatusForbidden, Object{"error": Object{"message": "The API requires a quota project"}}
	default:
		f.needsToken(x)
	}
}

func needsSigV4(name string) func(*Front, *Exchange) {
	return func(_ *Front, x *Exchange) {
		key, in, service := signer(x.Request)
		hashed := x.Header.Get("X-Amz-Content-Sha256") == fmt.Sprintf("%x", sha256.Sum256(x.Raw))
		if key != accessKey || in != region || service != name || !hashed {
			x.Status, x.Back = http.StatusForbidden, Object{"message": "The request signature does not match"}
		}
	}
}

func throttles(f *Front, x *Exchange) {
	if f.asked++; f.asked%7 == 2 {
		x.header.Set("X-Amzn-Errortype", "ThrottlingException:")
		x.Status, x.Back = http.StatusBadRequest, Object{"message": "Rate exceeded"}
	}
}

func (x *Exchange) asksForKeys() bool {
	return strings.Contains(x.Header.Get("X-Iceberg-Access-Delegation"), "vended-credentials")
}

// grant returns a new key for the folder of the table in the answer.
func (f *Front) grant(x *Exchange) (key, folder string) {
	key, folder = "vended-"+rand.Text(), x.Metadata()["location"].(string)
	f.grants[key] = folder
	return key, folder
}

func (f *Front) storeConfig() Object {
	return Object{"s3.endpoint": f.store.URL, "s3.path-style-access": "true", "client.region": f.real.Store.Region}
}

func vendsKeys(f *Front, x *Exchange) {
	if x.Metadata() == nil || !x.asksForKeys() {
		return
	}
	key, folder := f.grant(x)
	keys := Object{"s3.access-key-id": key, "s3.secret-access-key": key + "-secret", "s3.session-token": key + "-token"}
	x.Back["config"], x.Back["storage-credentials"] = f.storeConfig(), []Object{{"prefix": folder, "config": keys}}
}

func vendsGoogleToken(f *Front, x *Exchange) {
	if x.Metadata() != nil && x.asksForKeys() {
		token, _ := f.grant(x)
		x.Back["config"] = Object{"gcs.oauth2.token": token}
	}
}

func needsDelegation(_ *Front, x *Exchange) {
	if (x.Call == Load || x.Call == Create) && !x.asksForKeys() {
		x.Refuse(http.StatusBadRequest, "BadRequestException",
			"X-Iceberg-Access-Delegation must contain vended-credentials")
	}
}

func offersToSign(f *Front, x *Exchange) {
	if x.Metadata() == nil {
		return
	}
	id, _ := f.grant(x)
	config := f.storeConfig()
	config["s3.remote-signing-enabled"], config["s3.signer.uri"] = "true", f.catalog.URL+f.Path+"/"
	config["s3.signer.endpoint"], x.Back["config"] = "v1/signer/"+id+"/v1/aws/s3/sign", config
}

func signs(f *Front, x *Exchange) {
	rest, isSigner := strings.CutPrefix(x.URL.Path, f.Path+"/v1/signer/")
	if !isSigner {
		return
	}
	id, _, _ := strings.Cut(rest, "/")
	method, address := fmt.Sprint(x.Sent["method"]), fmt.Sprint(x.Sent["uri"])
	request, err := http.NewRequestWithContext(x.Context(), method, address, nil)
	if err != nil || x.Sent["region"] != f.real.Store.Region || f.grants[id] == "" ||
		!strings.HasPrefix("s3:/"+request.URL.Path+request.URL.Query().Get("prefix"), f.grants[id]+"/") {
		x.Refuse(http.StatusForbidden, "RequestUriMismatch", "The request is not for the table's location")
		return
	}
	if method != http.MethodGet && method != http.MethodHead {
		f.changes = append(f.changes, "SIGN "+method+" "+request.URL.Path)
	}
	f.sign(request)
	x.Status, x.Back = http.StatusOK, Object{"uri": address, "headers": request.Header}
}

func losesMetadataLocation(_ *Front, x *Exchange) {
	if x.Call != Load || x.URL.Query().Get("snapshots") != "refs" {
		return
	}
	// The fixture has taken the snapshots out, and the last sequence number still counts them.
	kept, _ := x.Metadata()["snapshots"].([]any)
	if fmt.Sprint(len(kept)) != fmt.Sprint(x.Metadata()["last-sequence-number"]) {
		delete(x.Back, "metadata-location")
	}
}

func refusesDrop(purge string, status int, message string) func(*Front, *Exchange) {
	return func(_ *Front, x *Exchange) {
		if x.Call == Drop && cmp.Or(x.URL.Query().Get("purgeRequested"), "false") == purge {
			x.Refuse(status, "BadRequestException", message)
		}
	}
}

func placesNamespaces(f *Front, x *Exchange) {
	properties, _ := x.Sent["properties"].(Object)
	location, _ := properties["location"].(string)
	if x.Call == "POST /namespaces" && location != "" && location != f.Warehouse+"/"+path.Base(location) {
		x.Refuse(http.StatusBadRequest, "IllegalArgumentException", "The namespace has a custom location")
	}
}

func needsLocation(_ *Front, x *Exchange) {
	if x.Call == Create && x.Sent["location"] == nil {
		x.Refuse(http.StatusBadRequest, "BadRequestException", "Cannot parse missing string: location")
	}
}

func listsOtherFormats(_ *Front, x *Exchange) {
	if tables, _ := x.Back["identifiers"].([]any); x.Call == List {
		x.Back["identifiers"] = append(tables, Object{"name": "csv"})
	}
}

func hasOtherFormats(_ *Front, x *Exchange) {
	if x.Call == Load && path.Base(x.Path) == "csv" {
		x.Refuse(http.StatusNotFound, "NoSuchIcebergTableException", "Input table is not an iceberg table")
	}
}

// choosesFolder refuses a client's location, and reports whether the table is now to be created in the given one.
func choosesFolder(x *Exchange, folder string) bool {
	switch {
	case strings.HasSuffix(x.Call, "/register"):
		x.Refuse(http.StatusNotFound, "", "Unknown operation")
	case x.Call == Create && x.Sent["location"] != nil:
		x.Refuse(http.StatusBadRequest, "BadRequestException", "A table's location cannot be set")
	case x.Call == Create:
		x.Sent["location"] = folder
		return true
	}
	return false
}

func makesBuckets(f *Front, x *Exchange) {
	if bucket := "s3://" + strings.ToLower(rand.Text()) + "--table-s3"; choosesFolder(x, bucket) {
		f.check(f.real.Store.Client.MakeBucket(f.tb.Context(), bucket))
	}
}

// isManaged also keeps the metadata files in the given folder of the table's, unless that is empty.
func isManaged(metadata string) func(*Front, *Exchange) {
	return func(f *Front, x *Exchange) {
		if folder := f.Warehouse + "/" + rand.Text(); choosesFolder(x, folder) && metadata != "" {
			x.Sent["properties"].(Object)["write.metadata.path"] = folder + metadata
		}
		addsEquality := func(u Object) bool { return summary(u)["added-equality-deletes"] != nil }
		refusesUpdate(addsEquality, "No equality deletes")(f, x)
	}
}

// RefusesUpdate is a catalog that takes no commit with such an update.
func RefusesUpdate(is func(Object) bool, message string) Behaviour {
	return Behaviour{Before: refusesUpdate(is, message)}
}

func refusesUpdate(is func(Object) bool, message string) func(*Front, *Exchange) {
	return func(_ *Front, x *Exchange) {
		if x.Call == Commit && slices.ContainsFunc(x.Updates(), is) {
			x.Refuse(http.StatusBadRequest, "BadRequestException", message)
		}
	}
}

func isUpgrade(u Object) bool { return u["action"] == "upgrade-format-version" }

func isBranchOrTag(u Object) bool {
	return u["action"] == "set-snapshot-ref" && u["ref-name"] != "main"
}

func summary(u Object) Object {
	snapshot, _ := u["snapshot"].(Object)
	summary, _ := snapshot["summary"].(Object)
	return summary
}

func addsPositionDeleteFiles(u Object) bool {
	snapshot, _ := u["snapshot"].(Object)
	return snapshot["first-row-id"] == nil && cmp.Or(summary(u)["added-position-deletes"], "0") != "0"
}
