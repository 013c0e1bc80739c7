//go:build integration

// Package browsertest opens pages in a headless Chromium, for tests.
package browsertest

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"
)

// Browser is a headless Chromium, driven through WebDriver.
type Browser struct {
	T       testing.TB
	session string
}

// WebDriver's codes for keys.
const Enter, Escape, ArrowRight = "\uE007", "\uE00C", "\uE014"

// Start skips the test if there is no browser, except in CI.
func Start(t testing.TB) *Browser {
	t.Helper()
	if _, err := exec.LookPath("chromedriver"); err != nil && os.Getenv("CI") == "true" {
		t.Fatal("CI needs chromedriver on PATH")
	} else if err != nil {
		t.Skip("no chromedriver on PATH; Debian has it as chromium-driver")
	}
	driver := exec.Command("chromedriver", "--port=0")
	output, _ := driver.StdoutPipe()
	if err := driver.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = driver.Process.Kill(), driver.Wait() })
	b := &Browser{T: t}
	for lines := bufio.NewScanner(output); b.session == "" && lines.Scan(); {
		if port := regexp.MustCompile(`successfully on port (\d+)`).FindStringSubmatch(lines.Text()); port != nil {
			b.session = "http://127.0.0.1:" + port[1] + "/session"
		}
	}
	args := []string{
		"--headless",
		"--disable-gpu",
		"--disable-quic",
		"--no-first-run",
		"--disable-background-networking",
		"--disable-component-update",
		"--disable-sync",
		"--disable-dev-shm-usage",
		"--window-size=1280,900",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	wanted := object{"goog:chromeOptions": object{"args": args}, "goog:loggingPrefs": object{"browser": "WARNING"}}
	b.session += "/" + b.post("", object{"capabilities": object{"alwaysMatch": wanted}}).(object)["sessionId"].(string)
	t.Cleanup(func() { b.call(http.MethodDelete, "", object{}) })
	return b
}

type object = map[string]any

func (b *Browser) post(path string, body object) any { return b.call(http.MethodPost, path, body) }

func (b *Browser) call(method, path string, body object) any {
	b.T.Helper()
	data, _ := json.Marshal(body)
	request, err := http.NewRequest(method, b.session+path, bytes.NewReader(data))
	if err != nil {
		b.T.Fatal(err)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		b.T.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	var answer struct{ Value any }
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil || response.StatusCode != http.StatusOK {
		b.T.Fatalf("%s %v: %v %.400s", path, body, err, fmt.Sprint(answer.Value))
	}
	return answer.Value
}

// Run runs a subtest in the same browser, and fails it on any error or blocked request in the console.
func (b *Browser) Run(name string, test func(b *Browser)) {
	b.T.(*testing.T).Run(name, func(t *testing.T) {
		test(&Browser{t, b.session})
		if log := b.post("/se/log", object{"type": "browser"}).([]any); len(log) > 0 {
			t.Errorf("the console has %v", log)
		}
	})
}

// Save renders a page to a file, and returns its address and size.
func Save(t testing.TB, render func(io.Writer) error) (address string, size int) {
	t.Helper()
	var text bytes.Buffer
	path := filepath.Join(t.TempDir(), "page.html")
	if err := render(&text); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, text.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return (&url.URL{Scheme: "file", Path: path}).String(), text.Len()
}

func (b *Browser) Visit(address string) {
	b.post("/url", object{"url": "about:blank"})
	b.post("/url", object{"url": address})
}

// VisitFile opens a page that a command has written.
func (b *Browser) VisitFile(path string) { b.Visit((&url.URL{Scheme: "file", Path: path}).String()) }

// Back presses the browser's button.
func (b *Browser) Back() { b.post("/back", object{}) }

func (b *Browser) Open(render func(io.Writer) error) string {
	address, _ := Save(b.T, render)
	b.Visit(address)
	return address
}

func (b *Browser) Eval(expression string, args ...any) any {
	return b.post("/execute/sync", object{"script": "return " + expression, "args": append([]any{}, args...)})
}

// Until waits for an expression to hold.
func (b *Browser) Until(expression string, args ...any) {
	b.T.Helper()
	for deadline := time.Now().Add(30 * time.Second); b.Eval("!!("+expression+")", args...) != true; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.T.Fatalf("never held: %s %q\n%.500q", expression, args, b.Eval("document.body.innerText"))
		}
	}
}

// Sees waits until a visible element shows a text.
func (b *Browser) Sees(selector, text string) {
	b.T.Helper()
	b.Until(
		"[...document.querySelectorAll(arguments[0])].some(e => e.checkVisibility() && e.textContent.includes(arguments[1]))",
		selector,
		text,
	)
}

func (b *Browser) element(selector string) string {
	found := b.post("/element", object{"using": "css selector", "value": selector}).(object)
	return "/element/" + found["element-6066-11e4-a52e-4f735466cecf"].(string)
}

func (b *Browser) Click(selector string) { b.post(b.element(selector)+"/click", object{}) }

// Press types wherever the focus is.
func (b *Browser) Press(keys string) {
	var actions []object
	for _, key := range keys {
		actions = append(actions, object{"type": "keyDown", "value": string(key)},
			object{"type": "keyUp", "value": string(key)})
	}
	b.post("/actions", object{"actions": []object{{"type": "key", "id": "keys", "actions": actions}}})
}

func (b *Browser) devTools(command string, params object) any {
	return b.post("/goog/cdp/execute", object{"cmd": command, "params": params})
}

func (b *Browser) atWidth(width int, look func()) {
	b.devTools(
		"Emulation.setDeviceMetricsOverride",
		object{"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false},
	)
	defer b.devTools("Emulation.clearDeviceMetricsOverride", object{})
	look()
}

// OnAPhone looks at the page on a narrow screen, and fails if the whole of it must be scrolled sideways.
func (b *Browser) OnAPhone(look func()) {
	b.T.Helper()
	const phone = 380
	b.atWidth(phone, func() {
		if width := b.Eval("document.documentElement.scrollWidth").(float64); width > phone {
			b.T.Errorf("the page is %v pixels wide on a screen of %d", width, phone)
		}
		look()
	})
}

// FitsAPhone only checks the page's width.
func (b *Browser) FitsAPhone() {
	b.T.Helper()
	b.OnAPhone(func() {})
}

// AsPrinted looks at the page with the styles for print, at the width of A4 within its margins.
func (b *Browser) AsPrinted(look func()) {
	b.devTools("Emulation.setEmulatedMedia", object{"media": "print"})
	defer b.devTools("Emulation.setEmulatedMedia", object{"media": ""})
	b.atWidth(688, look)
}

// OnScreen waits until the first such element is wholly in view, with no scrolling.
func (b *Browser) OnScreen(selector string) {
	b.T.Helper()
	b.Until(
		`(box => box?.width && box.top >= 0 && box.left >= 0 && box.bottom <= innerHeight && box.right <= innerWidth)(
		document.querySelector(arguments[0])?.getBoundingClientRect())`,
		selector,
	)
}

// BusySeconds returns the processor time of the page's main thread, which other work on the machine hardly changes.
func (b *Browser) BusySeconds(load func()) float64 {
	b.devTools("Performance.enable", object{"timeDomain": "threadTicks"})
	defer b.devTools("Performance.disable", object{})
	load()
	for _, metric := range b.devTools("Performance.getMetrics", object{}).(object)["metrics"].([]any) {
		if metric := metric.(object); metric["name"] == "TaskDuration" {
			return metric["value"].(float64)
		}
	}
	b.T.Fatal("the browser reports no TaskDuration")
	return 0
}

func (b *Browser) PrintedPages() int {
	pdf, _ := base64.StdEncoding.DecodeString(b.post("/print", object{}).(string))
	return len(regexp.MustCompile(`/Type\s*/Page\b`).FindAll(pdf, -1))
}
