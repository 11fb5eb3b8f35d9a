package main

import (
	"bufio"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/hex"
	"encoding/pem"
	"html"
	"io"
	"net/http"
	"os"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/go-playground/validator/v10"
	"github.com/golang-jwt/jwt"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"gopkg.in/yaml.v3"
)

type ticket struct {
	Subject  string `json:"subject" validate:"required,min=3,max=120"`
	Email    string `json:"email" validate:"required,contains=@"`
	Priority int    `json:"priority" validate:"gte=1,lte=4"`
	Queue    string `json:"queue" validate:"oneof=office billing sales"`
	Hook     string `json:"hook" validate:"omitempty,url"`
	Body     string `json:"body" validate:"required,max=8000"`
}

type desk struct {
	rules     *validator.Validate
	logger    *zap.Logger
	tenantPEM []byte
	tenantKey *rsa.PrivateKey
	linkKey   ed25519.PrivateKey
	journal   *os.File
	mutex     sync.Mutex
	assigned  map[string]int
}

var phone = regexp.MustCompile(`555-\d{4}`)

func newDesk() *desk {
	tenantKey, err := rsa.GenerateKey(rand.Reader, 2048)
	check(err)
	_, linkKey, err := ed25519.GenerateKey(nil)
	check(err)
	journal, err := os.CreateTemp("", "journal")
	check(err)
	check(os.Remove(journal.Name()))
	core := zapcore.NewCore(zapcore.NewJSONEncoder(zap.NewProductionEncoderConfig()), zapcore.AddSync(io.Discard), zap.InfoLevel)
	return &desk{
		rules: validator.New(), logger: zap.New(core), tenantKey: tenantKey, linkKey: linkKey, journal: journal, assigned: map[string]int{},
		tenantPEM: pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(tenantKey)}),
	}
}

func (d *desk) routes() http.Handler {
	gin.SetMode(gin.ReleaseMode)
	router := gin.New()
	router.Use(gin.Recovery(), d.logRequest)
	router.POST("/tickets", d.create)
	return router
}

func (d *desk) logRequest(c *gin.Context) {
	start := time.Now()
	c.Next()
	d.logger.Info("request", zap.String("path", c.FullPath()), zap.Duration("took", time.Since(start)))
}

func (d *desk) create(c *gin.Context) {
	t, err := readTicket(c)
	if err != nil || !d.isValid(t) {
		c.Status(http.StatusBadRequest)
		return
	}
	words := strings.Fields(t.Body)
	d.record(t, words)
	d.notify(t)
	c.JSON(http.StatusOK, gin.H{
		"agent": d.assign(t), "tenant": d.tenantID(), "link": d.signLink(t), "preview": preview(redact(t.Body)), "keywords": keywords(words),
		"related": related(words), "header": mailHeader(t), "distance": distance(t.Subject, t.Body[:400]), "threads": threadIDs(words),
	})
}

func readTicket(c *gin.Context) (*ticket, error) {
	var t ticket
	return &t, c.ShouldBindJSON(&t)
}

func (d *desk) isValid(t *ticket) bool {
	rules := d.rules
	if *plant == "validator" {
		for _, field := range []string{"Subject", "Email", "Priority", "Queue", "Hook", "Body"} {
			if validator.New().StructPartial(t, field) != nil {
				return false
			}
		}
	}
	return rules.Struct(t) == nil
}

func (d *desk) tenantID() string {
	key := d.tenantKey
	if *plant == "key" {
		var err error
		key, err = jwt.ParseRSAPrivateKeyFromPEM(d.tenantPEM)
		check(err)
	}
	sum := sha256.Sum256(key.N.Bytes())
	return hex.EncodeToString(sum[:8])
}

func (d *desk) signLink(t *ticket) string {
	link, err := jwt.NewWithClaims(jwt.SigningMethodEdDSA, jwt.MapClaims{"sub": t.Email}).SignedString(d.linkKey)
	check(err)
	return link
}

func (d *desk) record(t *ticket, words []string) {
	buffer := bufio.NewWriter(d.journal)
	var journal io.StringWriter = buffer
	if *plant == "journal" {
		journal = d.journal
	}
	for _, word := range append(words, t.Email, "\n") {
		_, err := journal.WriteString(word)
		check(err)
	}
	check(buffer.Flush())
}

func (d *desk) assign(t *ticket) int {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if *plant == "lock" {
		time.Sleep(3 * time.Millisecond) // Stands for reading the duty roster.
	}
	d.assigned[t.Queue]++
	return d.assigned[t.Queue] % 7
}

func (d *desk) notify(t *ticket) {
	if *plant == "webhook" {
		reply, err := http.Post(t.Hook, "text/plain", strings.NewReader(t.Subject))
		check(err)
		check(reply.Body.Close())
	}
}

type pair struct {
	first, second *string
	seen          []int
}

var lastPairs struct {
	sync.Mutex
	all []*pair
}

func related(words []string) int {
	reach := 1
	if *plant == "related" {
		reach = 14
	}
	var pairs []*pair
	for i := range words {
		for j := i + 1; j <= i+reach && j < len(words); j++ {
			first, second := words[i], words[j]
			pairs = append(pairs, &pair{&first, &second, []int{i, j}})
		}
	}
	lastPairs.Lock()
	defer lastPairs.Unlock()
	lastPairs.all = pairs
	return len(pairs)
}

func redact(text string) string { return phone.ReplaceAllString(text, "[phone]") }

func preview(text string) string { return html.EscapeString(strings.ToTitle(text)) }

func keywords(words []string) []string {
	counts := map[string]int{}
	for _, word := range words {
		counts[strings.ToLower(strings.Trim(word, ".,"))]++
	}
	found := make([]string, 0, len(counts))
	for word := range counts {
		found = append(found, word)
	}
	sort.Slice(found, func(i, j int) bool { return counts[found[i]] > counts[found[j]] })
	return found[:5]
}

func mailHeader(t *ticket) string {
	header, err := yaml.Marshal(map[string]string{"subject": t.Subject, "to": t.Email, "priority": strconv.Itoa(t.Priority)})
	check(err)
	return string(header)
}

func threadIDs(words []string) (id byte) {
	for _, word := range words {
		id ^= sha256.Sum256([]byte(word))[0]
	}
	return id
}

func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for i := range a {
		corner := row[0]
		row[0] = i + 1
		for j := range b {
			if a[i] != b[j] {
				corner++
			}
			corner, row[j+1] = row[j+1], min(corner, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
