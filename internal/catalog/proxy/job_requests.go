package proxy

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
)

// jobRequest has what any of a job's requests says of names.
type jobRequest struct {
	Name                string
	Namespace           []string
	Source, Destination identifier
	Staged              bool              `json:"stage-create"`
	Changes             []json.RawMessage `json:"table-changes"`
}

// serve answers a request of the job's, and reports false for one about the run's own namespace or about none.
func (j *Job) serve(w http.ResponseWriter, r *http.Request) bool {
	path := strings.Split(strings.Trim(r.URL.EscapedPath(), "/"), "/")[1:]
	for i := range path {
		path[i], _ = url.PathUnescape(path[i])
	}
	if len(path) == 0 || path[0] == "config" || len(path) > 1 && path[1] == j.proxy.namespace {
		return false
	}
	body, _ := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody)) // the catalog refuses one that is cut short
	var request jobRequest
	_ = json.Unmarshal(body, &request) // a request may have none
	if len(request.Changes) > 0 && changed(request.Changes[0]).Namespace[0] == j.proxy.namespace {
		r.Body = io.NopCloser(bytes.NewReader(body))
		return false
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	switch {
	case path[0] == "oauth":
		// A job may sign in as it does in production.
		answer(w, map[string]any{"access_token": "icetrial", "token_type": "bearer", "expires_in": 86400})
	case path[0] == "transactions":
		j.commitEach(w, r, request.Changes)
	case path[0] != "namespaces":
		j.rename(w, r, request, path[0] == "views")
	case len(path) < 3 || path[2] == "properties":
		j.serveNamespace(w, r, path, request)
	case j.failed(w, j.listViews(r.Context(), levels(path[1]))):
	case len(path) > 3:
		j.serveEntry(w, r, append(levels(path[1]), path[3]), path[2], path[4:], body)
	case r.Method == http.MethodGet:
		answer(w, map[string]any{"identifiers": j.identifiers(levels(path[1]), path[2] == "views")})
	default:
		j.create(w, r, append(levels(path[1]), request.Name), path[2], request.Staged, body)
	}
	return true
}

func levels(namespace string) []string {
	return strings.FieldsFunc(namespace, func(r rune) bool { return r == '\x1f' })
}

func changed(change json.RawMessage) identifier {
	var named struct{ Identifier identifier }
	if json.Unmarshal(change, &named) != nil || len(named.Identifier.Namespace) == 0 {
		return identifier{Namespace: []string{""}}
	}
	return named.Identifier
}

func answer(w http.ResponseWriter, body any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(body) // the engine may have gone
}

// serveNamespace has every namespace exist, since a job may write to one that holds no listed table.
func (j *Job) serveNamespace(w http.ResponseWriter, r *http.Request, path []string, request jobRequest) {
	properties := map[string]string{"location": j.folder}
	switch {
	case len(path) == 1 && r.Method == http.MethodGet:
		answer(w, map[string]any{"namespaces": j.namespaces(levels(r.URL.Query().Get("parent")))})
	case len(path) == 1:
		j.created = append(j.created, request.Namespace)
		answer(w, map[string]any{"namespace": request.Namespace, "properties": properties})
	case len(path) > 2:
		answer(w, map[string][]string{"updated": {}, "removed": {}})
	case j.entries[Key(levels(path[1]))] != nil:
		refuse(w, http.StatusNotFound, "NoSuchNamespaceException", "that is a table")
	case r.Method == http.MethodGet:
		answer(w, map[string]any{"namespace": levels(path[1]), "properties": properties})
	default:
		w.WriteHeader(http.StatusNoContent)
	}
}

// find returns an entry, opened, or else answers the request.
func (j *Job) find(w http.ResponseWriter, r *http.Request, name []string, view, staged bool) *entry {
	e := j.entries[Key(name)]
	if e != nil && e.view == view && (staged || !e.staged) {
		if j.failed(w, j.open(r.Context(), e)) {
			return nil
		}
		return e
	}
	kind := "View"
	if !view {
		kind, j.missing = "Table", append(j.missing, Key(name))
	}
	refuse(w, http.StatusNotFound, "NoSuch"+kind+"Exception", kind+" does not exist: "+strings.Join(name, "."))
	return nil
}

func (j *Job) serveEntry(
	w http.ResponseWriter, r *http.Request, name []string, kind string, more []string, body []byte,
) {
	commits := r.Method == http.MethodPost && len(more) == 0
	switch e := j.find(w, r, name, kind == "views", commits); {
	case e == nil:
	case r.Method == http.MethodDelete && len(more) == 0:
		delete(j.entries, Key(name))
		w.WriteHeader(http.StatusNoContent)
	case commits:
		j.commit(r.Context(), e, kind, body).relay(w)
	default:
		path := strings.Join(append([]string{kind, e.actual}, more...), "/") + "?" + r.URL.RawQuery
		j.send(r.Context(), r.Method, path, json.RawMessage(body)).relay(w)
	}
}

func (j *Job) commit(ctx context.Context, e *entry, kind string, body []byte) reply {
	request := object{}
	_ = json.Unmarshal(body, &request) // the catalog refuses what is left of a malformed one
	delete(request, "identifier")
	answered := j.send(ctx, http.MethodPost, kind+"/"+e.actual, request)
	e.staged = e.staged && answered.err() != nil
	return answered
}

// commitEach makes a transaction's commits one by one, which nobody can tell while the job runs alone.
func (j *Job) commitEach(w http.ResponseWriter, r *http.Request, changes []json.RawMessage) {
	for _, change := range changes {
		e := j.find(w, r, changed(change).parts(), false, true)
		if e == nil {
			return
		}
		if answered := j.commit(r.Context(), e, "tables", change); answered.err() != nil {
			answered.relay(w)
			return
		}
	}
	w.WriteHeader(http.StatusNoContent)
}

func (j *Job) taken(w http.ResponseWriter, name []string) bool {
	e := j.entries[Key(name)]
	if e == nil || e.staged {
		return false
	}
	refuse(w, http.StatusConflict, "AlreadyExistsException", "Already exists: "+strings.Join(name, "."))
	return true
}

func (j *Job) rename(w http.ResponseWriter, r *http.Request, request jobRequest, view bool) {
	from, to := request.Source.parts(), request.Destination.parts()
	if j.failed(w, j.listViews(r.Context(), request.Destination.Namespace)) {
		return
	}
	if e := j.find(w, r, from, view, false); e != nil && !j.taken(w, to) {
		delete(j.entries, Key(from))
		e.name, j.entries[Key(to)] = to, e
		w.WriteHeader(http.StatusNoContent)
	}
}

// create gives the new table or view a folder of its own, so that no two runs of the job share one.
func (j *Job) create(w http.ResponseWriter, r *http.Request, name []string, kind string, staged bool, body []byte) {
	if j.taken(w, name) {
		return
	}
	request, properties := object{}, map[string]string{}
	_ = json.Unmarshal(body, &request) // the catalog refuses what is left of a malformed one
	_ = json.Unmarshal(request["properties"], &properties)
	maps.DeleteFunc(properties, func(key, _ string) bool {
		return strings.HasPrefix(key, "write.") && strings.HasSuffix(key, ".path")
	})
	if j.CreateAs != "" && kind == "tables" {
		properties["format-version"] = j.CreateAs
	}
	actual, location := j.lake.NewTable()
	for key, value := range map[string]any{"name": actual, "location": location, "properties": properties} {
		request[key], _ = json.Marshal(value) // plain data
	}
	answered := j.send(r.Context(), http.MethodPost, kind, request)
	if answered.err() == nil {
		j.entries[Key(name)] = &entry{name: name, view: kind == "views", actual: actual, staged: staged}
	}
	answered.relay(w)
}

// reply is the proxy's answer to a request about the run's namespace.
type reply struct{ *httptest.ResponseRecorder }

func (j *Job) send(ctx context.Context, method, path string, body any) reply {
	data, _ := json.Marshal(body) // a request with no body gets none
	address := "/v1/namespaces/" + j.proxy.namespace + "/" + path
	request, answered := httptest.NewRequestWithContext(
		ctx, method, address, bytes.NewReader(data),
	), httptest.NewRecorder()
	request.Header.Set("Content-Type", "application/json")
	j.proxy.ServeHTTP(answered, request)
	return reply{answered}
}

func (r reply) err() error {
	if r.Code >= http.StatusMultipleChoices {
		return fmt.Errorf("the catalog answers with status %d: %.300s", r.Code, r.Body)
	}
	return nil
}

func (r reply) relay(w http.ResponseWriter) {
	maps.Copy(w.Header(), r.Header())
	w.WriteHeader(r.Code)
	_, _ = r.Body.WriteTo(w) // the engine may have gone
}
