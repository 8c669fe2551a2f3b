// Speaks the protocol of `locklab test --exec`. You need not edit this file. Go 1.21 or later.

package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"os"
	"strconv"
	"sync"
	"syscall"
	"time"
)

// Fields are a lock file's, such as "name" and "renews".
// One process serves many clients. Set "manyClients" to false if yours share state, such as a global connection.
type Fields map[string]any

// Lab is what connect gets.
type Lab struct {
	Addrs      []string // host:port of each node, Sentinel or member of a cluster
	Env        map[string]string
	TTL, Wait  time.Duration
	Deployment string // standalone, sentinel or cluster
	MasterName string
}

// Client is what connect returns.
type Client struct {
	// Acquire returns an error or a nil lease if it did not get the lock. The lab may cancel ctx.
	Acquire func(ctx context.Context, key string) (*Lease, error)
	// AcquireAll is needed only if you declare "multi".
	AcquireAll func(ctx context.Context, keys []string) (*Lease, error)
	Close      func() error
}

// Lease is a lock that is held. Only Release is needed, but the more you tell, the more the lab can check.
type Lease struct {
	Release   func(ctx context.Context) error
	Token     any // the fencing token: a whole number, or a string of digits
	Sequencer *Sequencer
	Lost      <-chan struct{} // closed when the library tells of a loss
	IsValid   func() bool     // must answer at once, without asking a server
}

// Sequencer is a key, and the value that the service has under it for just as long as the lock is held.
type Sequencer struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// WorkFailed says, given the context of a Release, whether the work under the lock failed.
func WorkFailed(ctx context.Context) bool { return ctx.Value(labThrew{}) == true }

// Serve serves the lab until it hangs up. It recovers from no panic, so that the lab sees the crash.
func Serve(fields Fields, connect func(Lab) (Client, error)) {
	declaration := Fields{"manyClients": true, "cancels": true}
	maps.Copy(declaration, fields)
	labSay(declaration)
	clients := map[int]*labClient{}
	for input := bufio.NewReader(os.Stdin); ; {
		line, err := input.ReadBytes('\n')
		if err != nil {
			os.Exit(0)
		}
		order := labOrder{Type: "ping", Client: -1, Deployment: "standalone"}
		if string(line) != "{\"type\":\"ping\"}\n" {
			labMust(json.Unmarshal(line, &order))
		}
		if order.Type == "ping" {
			labPong()
			continue
		}
		labMutex.Lock()
		switch call := labCalls[order.Call]; order.Type {
		case "connect":
			client := &labClient{number: order.Client, inboxes: map[int]chan *labCall{}, toldToClose: make(chan struct{})}
			client.ctx, client.cancel = context.WithCancel(context.Background())
			clients[order.Client] = client
			go client.live(order, connect)
		case "acquire":
			clients[order.Client].acquire(order)
		case "release":
			call.release(order.Threw)
		case "cancel":
			if call != nil && !call.holding {
				call.cancel()
			}
		case "close":
			clients[order.Client].close()
			delete(clients, order.Client)
		}
		labMutex.Unlock()
	}
}

// How long open calls get to end before their client is closed under them.
const labGrace = 500 * time.Millisecond

var (
	labOut     = labTakeStdout()
	labMutex   sync.Mutex // Guards calls and the order of their lines. It is never held while your code runs.
	labCalls   = map[int]*labCall{}
	labWatched = map[int]*Lease{} // The leases that are held, and can tell of a loss.
)

type labThrew struct{}

type labOrder struct {
	Type, Key, Deployment, MasterName string
	Client, Call, Thread              int
	AlsoKeys                          []string
	Threw                             bool
	Env                               map[string]string
	TTLMs, WaitMs                     float64
	Servers                           []struct {
		Host string
		Port int
	}
}

// The protocol keeps standard output to itself. All else that is printed goes to standard error.
func labTakeStdout() *os.File {
	own, err := syscall.Dup(1)
	labMust(err)
	syscall.CloseOnExec(own)
	labMust(syscall.Close(1))
	_, err = syscall.Dup(2) // It takes the lowest free number. Dup2 is not on every platform.
	labMust(err)
	return os.NewFile(uintptr(own), "protocol")
}

func labMust(err error) {
	if err != nil {
		panic(err)
	}
}

func labSay(line Fields) {
	text, err := json.Marshal(line)
	labMust(err)
	labOut.Write(append(text, '\n'))
}

func labQuote(err error) any {
	if err == nil {
		return nil
	}
	return fmt.Sprintf("%.2000s", err.Error())
}

func labPong() {
	labMutex.Lock()
	watched := maps.Clone(labWatched)
	labMutex.Unlock()
	line := strconv.AppendInt([]byte(`{"type":"pong","clock":`), time.Now().UnixMilli(), 10)
	line = append(line, `,"invalid":[`...)
	comma := ""
	for number, lease := range watched {
		if !lease.stillValid() {
			line = strconv.AppendInt(append(line, comma...), int64(number), 10)
			comma = ","
		}
	}
	labOut.Write(append(line, "]}\n"...))
}

func (lease *Lease) stillValid() bool {
	select {
	case <-lease.Lost:
		return false
	default:
		return lease.IsValid == nil || lease.IsValid()
	}
}

// Each "thread" of the protocol is a goroutine with an inbox of calls to acquire or release.
type labClient struct {
	Client
	number      int
	ctx         context.Context
	cancel      context.CancelFunc
	inboxes     map[int]chan *labCall
	workers     sync.WaitGroup
	closing     bool
	toldToClose chan struct{}
}

func (client *labClient) say(line Fields) {
	if client.number >= 0 {
		line["client"] = client.number
	}
	labSay(line)
}

func (client *labClient) live(order labOrder, connect func(Lab) (Client, error)) {
	lab := Lab{Env: order.Env, Deployment: order.Deployment, MasterName: order.MasterName}
	lab.TTL, lab.Wait = time.Duration(order.TTLMs*1e6), time.Duration(order.WaitMs*1e6)
	for _, server := range order.Servers {
		lab.Addrs = append(lab.Addrs, net.JoinHostPort(server.Host, strconv.Itoa(server.Port)))
	}
	var err error
	client.Client, err = connect(lab)
	client.say(Fields{"type": "connected", "error": labQuote(err)})

	<-client.toldToClose
	ended := make(chan struct{})
	go func() { client.workers.Wait(); close(ended) }()
	select {
	case <-ended:
	case <-time.After(labGrace):
	}
	client.cancel()
	if client.Close != nil {
		if err := client.Close(); err != nil {
			fmt.Fprintln(os.Stderr, "Close failed:", err)
			return // Something may be left, so the lab must not use this process again.
		}
	}
	<-ended
	client.say(Fields{"type": "closed"})
}

func (client *labClient) acquire(order labOrder) {
	inbox := client.inboxes[order.Thread]
	if inbox == nil {
		inbox = make(chan *labCall, 1) // A thread gets its next order only once it has answered the last.
		client.inboxes[order.Thread] = inbox
		client.workers.Add(1)
		go func() { defer client.workers.Done(); labWork(inbox) }()
	}
	call := &labCall{client: client, order: order, released: make(chan struct{})}
	// A library may tie its renewals to this context, so only the lab's cancel or close ends it.
	call.ctx, call.cancel = context.WithCancel(client.ctx)
	labCalls[order.Call] = call
	inbox <- call
}

func (client *labClient) close() {
	client.closing = true
	for number, call := range labCalls {
		if call.client == client {
			delete(labWatched, number)
			if !call.holding && !call.releasing {
				call.cancel()
			}
		}
	}
	for _, inbox := range client.inboxes {
		close(inbox)
	}
	close(client.toldToClose)
}

// Runs calls until one comes back for its release, or the client closes. A nested call runs inside its outer call.
func labWork(inbox chan *labCall) {
	for call := range inbox {
		if call.releasing {
			return
		}
		err := call.run(inbox)
		labMutex.Lock()
		delete(labCalls, call.order.Call)
		call.say(Fields{"type": "done", "error": labQuote(err)})
		labMutex.Unlock()
	}
}

type labCall struct {
	client             *labClient
	order              labOrder
	ctx                context.Context // of the acquire, and then of the release
	cancel             context.CancelFunc
	holding, releasing bool
	released           chan struct{}
}

func (call *labCall) say(line Fields) {
	if !call.client.closing {
		line["call"] = call.order.Call
		labSay(line)
	}
}

func (call *labCall) run(inbox chan *labCall) (err error) {
	var lease *Lease
	if order := call.order; len(order.AlsoKeys) == 0 {
		lease, err = call.client.Acquire(call.ctx, order.Key)
	} else {
		lease, err = call.client.AcquireAll(call.ctx, append([]string{order.Key}, order.AlsoKeys...))
	}
	if err != nil || lease == nil {
		return err
	}
	call.acquired(lease)
	labWork(inbox)
	if !call.releasing {
		return lease.Release(call.client.ctx)
	}
	return lease.Release(call.ctx)
}

func (call *labCall) acquired(lease *Lease) {
	labMutex.Lock()
	defer labMutex.Unlock()
	signs := lease.Lost != nil || lease.IsValid != nil
	call.holding = true
	call.say(Fields{"type": "acquired", "token": lease.Token, "sequencer": lease.Sequencer, "signs": signs})
	if signs && !call.client.closing {
		labWatched[call.order.Call] = lease
	}
	if lease.Lost != nil {
		go call.tellOfLoss(lease.Lost)
	}
}

func (call *labCall) tellOfLoss(lost <-chan struct{}) {
	select {
	case <-call.released:
	case <-call.client.toldToClose:
	case <-lost:
		labMutex.Lock()
		defer labMutex.Unlock()
		if call.holding {
			call.say(Fields{"type": "lost"})
		}
	}
}

func (call *labCall) release(threw bool) {
	call.holding, call.releasing = false, true
	call.ctx, call.cancel = context.WithCancel(context.WithValue(call.client.ctx, labThrew{}, threw))
	delete(labWatched, call.order.Call)
	close(call.released)
	call.client.inboxes[call.order.Thread] <- call
}
