// Helpdesk is a small ticket service with one problem planted by -plant. It profiles itself while a child process sends it requests.
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"runtime/pprof"
	"strings"
	"sync"
	"time"

	"github.com/felixge/fgprof"
)

var (
	plant   = flag.String("plant", "", "validator, key, journal, related, lock or webhook")
	kind    = flag.String("profile", "cpu", "cpu, block or wall")
	out     = flag.String("o", "helpdesk.pb.gz", "where to write the profile")
	target  = flag.String("load", "", "send requests to this address instead of serving")
	clients = flag.Int("clients", 2, "concurrent clients")
	length  = flag.Duration("for", 8*time.Second, "how long to send requests")
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func listen(handler http.Handler) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	go func() { check(http.Serve(listener, handler)) }()
	return "http://" + listener.Addr().String()
}

// sendLoad also plays the slow chat service that the webhook calls.
func sendLoad() {
	chat := listen(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { time.Sleep(150 * time.Millisecond) }))
	text := strings.Repeat("The printer on floor 3 <b>jams</b> after each update, so please call 555-0100 about invoice 2291. ", 12)
	var group sync.WaitGroup
	for range make([]int, *clients) {
		group.Add(1)
		go func() {
			defer group.Done()
			for n, end := 0, time.Now().Add(*length); time.Now().Before(end); n++ {
				body := fmt.Sprintf(`{"subject":"Printer fault %d","email":"user%d@example.com","priority":%d,"queue":"office","hook":%q,"body":%q}`,
					n, n%50, n%4+1, chat, text)
				reply, err := http.Post(*target+"/tickets", "application/json", strings.NewReader(body))
				check(err)
				_, err = io.Copy(io.Discard, reply.Body)
				check(err)
				check(reply.Body.Close())
				if reply.StatusCode != http.StatusOK {
					log.Fatal(reply.Status)
				}
			}
		}()
	}
	group.Wait()
}

func startProfile(file io.Writer) (stop func() error) {
	switch *kind {
	case "block":
		runtime.SetBlockProfileRate(10000)
		return func() error { return pprof.Lookup("block").WriteTo(file, 0) }
	case "wall":
		return fgprof.Start(file, fgprof.FormatPprof)
	}
	check(pprof.StartCPUProfile(file))
	return func() error { pprof.StopCPUProfile(); return nil }
}

func main() {
	flag.Parse()
	if *target != "" {
		sendLoad()
		return
	}
	address := listen(newDesk().routes())
	file, err := os.Create(*out)
	check(err)
	load := exec.Command(os.Args[0], append(os.Args[1:], "-load", address)...)
	load.Stderr = os.Stderr
	check(load.Start())
	stop := startProfile(file)
	time.Sleep(*length)
	check(stop())
	check(load.Wait())
	check(file.Close())
}
