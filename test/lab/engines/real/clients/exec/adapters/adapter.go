// As threads.py, in Go.
package main

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
)

func main() {
	Serve(Fields{"name": "é\n", "multi": true}, func(lab Lab) (Client, error) {
		fmt.Println("chatter")
		if text, refuses := lab.Env["REFUSE"]; refuses {
			return Client{}, errors.New(text)
		}
		if _, hangs := lab.Env["HANG"]; hangs {
			select {}
		}
		acquireAll := func(ctx context.Context, keys []string) (*Lease, error) {
			lease := &Lease{Release: func(ctx context.Context) error {
				if WorkFailed(ctx) {
					return errors.New("saw the failure")
				}
				if keys[0] == "slow-release" {
					<-ctx.Done()
				}
				return ctx.Err()
			}}
			switch keys[0] {
			case "busy":
				return nil, nil
			case "wait":
				<-ctx.Done()
				return nil, ctx.Err()
			case "too-late":
				<-ctx.Done()
			case "invalid":
				lease.IsValid = func() bool { return false }
			case "lost":
				lost := make(chan struct{})
				close(lost)
				lease.Lost = lost
			}
			port := strings.Split(lab.Addrs[0], ":")[1]
			facts := fmt.Sprintf("%s %d %d %s %s", port, lab.TTL.Milliseconds(), lab.Wait.Milliseconds(), lab.Deployment, lab.MasterName)
			goroutine := strings.Fields(string(debug.Stack()))[1]
			lease.Token = int64(1<<62 + 1)
			lease.Sequencer = &Sequencer{strings.Join(append([]string{facts}, keys[1:]...), " "), goroutine}
			return lease, nil
		}
		acquire := func(ctx context.Context, key string) (*Lease, error) { return acquireAll(ctx, []string{key}) }
		return Client{Acquire: acquire, AcquireAll: acquireAll}, nil
	})
}
