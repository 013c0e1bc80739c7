package accesslog

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

type seen struct {
	Tally
	requests []Request
	runs     []Run
}

func (s *seen) Request(r Request) bool { s.requests = append(s.requests, r); return true }
func (s *seen) Run(r Run) bool         { s.runs = append(s.runs, r); return true }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func save(t *testing.T, path, content string) string {
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func readPath(t *testing.T, path string) *seen {
	s := &seen{}
	s.Tally = must(Read(t.Context(), path, s))
	return s
}

func read(t *testing.T, content string) *seen {
	return readPath(t, save(t, filepath.Join(t.TempDir(), "log"), content))
}

func s3Line(operation, key, request, agent string) string {
	const format = "79a5 lake [06/Feb/2026:00:00:38 +0000] 192.0.2.3 arn:aws:sts::1:assumed-role/etl/run-7 3E57 %s %s %s 200 - 113 - 7 - " +
		`"-" %s - s9lz= SigV4 ECDHE AuthHeader h TLSv1.2 - -` + "\n"
	return fmt.Sprintf(format, operation, key, request, agent)
}

func trailJSON(source, name, parameters string) string {
	const format = `{"eventSource": "%s.amazonaws.com", "eventName": %q, "userAgent": "[sdk/1]", ` +
		`"userIdentity": {"arn": "arn:aws:sts::1:assumed-role/etl/run-7"}, "requestParameters": %s}`
	return fmt.Sprintf(format, source, name, parameters)
}

var getEvent = trailJSON("s3", "GetObject", `{"bucketName": "lake", "key": "t/data/}\"{.parquet"}`)

func TestWhatARequestDoes(t *testing.T) {
	const get, sdk = `"GET /x HTTP/1.1"`, `"sdk/1"`
	const object = `{"bucketName": "lake", "key": "t/data/1.parquet"}`
	data := func(effect Effects) string { return fmt.Sprint("sdk/1 lake/t/data/1.parquet ", effect) }
	for record, want := range map[string]string{
		s3Line("REST.GET.OBJECT", "t/data/1.parquet", `"GET /x?d=a; name="a" 1 b.csv" HTTP/1.1"`, sdk): data(ReadsData),
		s3Line("REST.GET.OBJECT", "t/data/1.parquet", get, `"sdk/1 "a" b"`):                            `sdk/1 "a" b lake/t/data/1.parquet 2`,
		s3Line("REST.POST.SELECT", "t/data/1.parquet", get, sdk):                                       data(ReadsData),
		s3Line("REST.HEAD.OBJECT", "t/data/1.parquet", get, sdk):                                       data(Touches),
		s3Line("REST.PUT.PART", "t/data/1.parquet", get, sdk):                                          data(WritesData),
		s3Line("REST.DELETE.OBJECT", "t/data/1.parquet", get, sdk):                                     data(RemovesData),
		s3Line("REST.PUT.OBJECT_TAGGING", "t/data/1.parquet", get, sdk):                                "",
		s3Line("REST.PUT.ACL", "t/data/1.parquet", get, sdk):                                           "",
		s3Line("REST.POST.RESTORE", "t/data/1.parquet", get, sdk):                                      "",
		s3Line("REST.DELETE.UPLOAD", "t/data/1.parquet", get, sdk):                                     "",
		s3Line("S3.EXPIRE.OBJECT", "t/data/1.parquet", `"-"`, `"-"`):                                   "",
		s3Line("REST.PUT.OBJECT", "t/a%253D1/x-deletes.puffin", get, sdk):                              "sdk/1 lake/t/a=1/x-deletes.puffin 8",
		s3Line("REST.PUT.OBJECT", "t/own/a-m0.avro", get, sdk):                                         "sdk/1 lake/t/own/a-m0.avro 1",
		s3Line("REST.PUT.OBJECT", "t/own/1.metadata.json", get, sdk):                                   "sdk/1 lake/t/own/1.metadata.json 1",
		s3Line("REST.PUT.OBJECT", "t/data/", get, sdk):                                                 "sdk/1 lake/t/data/ 1",
		s3Line("REST.PUT.OBJECT", "t/data/1.avro", get, sdk):                                           "sdk/1 lake/t/data/1.avro 4",
		s3Line("BATCH.DELETE.OBJECT", "a+t/metadata/snap-1.avro", "-", "-"):                            " lake/a t/metadata/snap-1.avro 32",
		`{"bucket_name": "lake", "requester": "arn:aws:sts::1:assumed-role/etl/a", "operation": "REST.GET.OBJECT", "key_name": "t/data/1.parquet",
		  "http_status": 206, "user_agent": "sdk/1", "error_code": null}`: data(ReadsData),
		`{"bucket_name": "lake", "requester": null, "operation": "REST.GET.OBJECT", "key_name": "t/1", "http_status": 403}`: "",
		trailJSON("s3", "CompleteMultipartUpload", object):                                                                  data(WritesData),
		trailJSON("s3", "PutObjectTagging", object):                                                                         "",
		trailJSON("sts", "GetObject", `"HIDDEN"`):                                                                           "",
		trailJSON("s3tables", "GetObject", `{"Host": "ab--table-s3.s3.us-east-1.amazonaws.com", "key": "data/1.parquet"}`):  "sdk/1 ab--table-s3/data/1.parquet 2",
		trailJSON("s3tables", "GetTableMetadataLocation", `{"namespace": "sales", "name": "orders"}`):                       "sdk/1 sales.orders 1",
		`{"Records": [{"eventType": "AwsCloudTrailInsight", "insightDetails": {"eventSource": "s3.amazonaws.com"}}]}`:       "",
		`{"digestS3Bucket": "trail", "logFiles": [{"s3Bucket": "trail"}]}`:                                                  "",
	} {
		s, got := read(t, record), ""
		for _, r := range s.requests {
			got += fmt.Sprint(r.Agent, " ", r.Place, strings.Join(r.Name, "."), " ", r.Effect)
			if r.Principal != "arn:aws:sts::1:assumed-role/etl" {
				t.Errorf("the principal is %s", r.Principal)
			}
		}
		if got != want || s.Records != 1 || s.Unreadable > 0 {
			t.Errorf("%s\ngot %q, want %q: %+v", record, got, want, s.Tally)
		}
	}
}

func TestFilesThatCannotTellGiveTheWiderSet(t *testing.T) {
	for effects, want := range map[Effects]string{
		ReadsData:                     "read",
		WritesData | WritesSnapshot:   "insert read",
		WritesData | RemovesData:      "insert read",
		WritesDeletes | ReadsData:     "delete read",
		WritesData | WritesDeletes:    "delete update merge insert read",
		WritesData | ReadsData:        "delete update merge insert read",
		WritesSnapshot:                "delete rewrite-manifests read",
		RemovesSnapshot | RemovesData: "expire-snapshots read",
		RemovesData:                   "remove-orphans read",
	} {
		if got := strings.Join(effects.Operations(), " "); got != want {
			t.Errorf("%b: got %s, want %s", effects, got, want)
		}
	}
}

func zipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	must(w.Write([]byte(text)))
	must(0, w.Close())
	return packed.String()
}

func TestEachLayoutGivesTheSameRecords(t *testing.T) {
	// There are enough of them to pass the end of a buffer many times.
	const n = 1000
	join := func(record, between string) string { return strings.Join(slices.Repeat([]string{record}, n), between) }
	lines, list := join(getEvent, "\n"), join(getEvent, ",")
	message := fmt.Sprintf(`{"id": "1", "message": %q}`, getEvent)
	for name, content := range map[string]string{
		"lines": lines, "CRLF": join(getEvent, "\r\n"), "joined": join(getEvent, ""), "list": "[" + list + "]",
		"CloudTrail":   `{"Records":[` + list + "]}\n" + `{"Records": []}`,
		"indented":     "{\n \"Records\": [\n" + join(strings.ReplaceAll(getEvent, ", ", ",\n  "), ",\n") + "\n ]\n}\n",
		"later member": `{"NextToken": "a", "Records": [` + list + "]}",
		"EventBridge":  join(`{"detail-type": "AWS API Call", "detail": `+getEvent+"}", "\n"),
		"subscription": `{"messageType": "DATA_MESSAGE", "logEvents": [` + join(message, ",") + "]}",
		"CLI":          `{"events": [` + join(message, ",") + `], "searchedLogStreams": [{"a": "]"}]}`,
		"export":       join("2026-02-06T00:00:38.000Z "+getEvent, "\n"),
		"gzip":         zipped(lines), "gzip twice": zipped(zipped(lines)), "BOM": "\ufeff" + lines,
		"UTF-16": must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(lines)),
	} {
		if s := read(t, content); s.Uses != n || s.Unreadable > 0 ||
			s.requests[n-1].Place != `lake/t/data/}"{.parquet` {
			t.Errorf("%s: %+v", name, s.Tally)
		}
	}
}

func TestARecordThatIsCutShortCostsNoOther(t *testing.T) {
	for _, record := range []string{getEvent, strings.TrimSpace(s3Line("REST.GET.OBJECT", "t/1", `"GET /"`, `"sdk/1"`))} {
		// What follows the user agent is not needed.
		for end := 1; end < min(len(record), strings.LastIndex(record, `"`)+1); end++ {
			s := read(t, record+"\n"+record[:end]+"\n"+record+"\n")
			if s.Uses != 2 || s.Unreadable != 1 || !strings.Contains(s.Places[0], "log, line 2: ") {
				t.Fatalf("%s: %+v", record[:end], s.Tally)
			}
		}
	}
	whole := `{"Records":[` + getEvent + "," + getEvent + "]}"
	for end := 1; end < len(whole)-1; end++ {
		if s := read(t, whole[:end]); s.Unreadable == 0 || end > len(getEvent)+12 && s.Uses == 0 {
			t.Fatalf("%s: %+v", whole[:end], s.Tally)
		}
	}
	packed := zipped(strings.Repeat(getEvent+"\n", 3))
	if s := read(t, packed[:len(packed)-4]); s.Uses != 3 || s.Unreadable != 1 {
		t.Errorf("%+v", s.Tally)
	}
}

func TestUnreadableRecordsAreCountedAndNotQuoted(t *testing.T) {
	s := read(t, strings.Repeat(`{"eventSource": ["Solberg"]}`+"\nSolberg\n"+`{"a": "Solberg"}`+"\n", 5)+getEvent)
	if s.Uses != 1 || s.Unreadable != 15 || len(s.Places) != maxPlaces ||
		strings.Contains(fmt.Sprint(s.Places), "Solberg") {
		t.Errorf("%+v", s.Tally)
	}
}

func TestLinksAreFollowedOnce(t *testing.T) {
	logs, elsewhere := t.TempDir(), t.TempDir()
	save(t, filepath.Join(elsewhere, "a"), getEvent)
	save(t, filepath.Join(elsewhere, ".DS_Store"), "?")
	link := filepath.Join(t.TempDir(), "logs")
	for name, target := range map[string]string{
		link: logs, filepath.Join(logs, "day"): elsewhere, filepath.Join(elsewhere, "back"): logs, filepath.Join(logs, "dead"): "nowhere",
	} {
		must(0, os.Symlink(target, name))
	}
	if s := readPath(t, link); s.Uses != 1 || s.Unreadable != 1 || !strings.Contains(s.Places[0], "dead") {
		t.Errorf("%+v", s.Tally)
	}
}
