// The lock of bsm/redislock. To test your own lock, put it in that one's place.
package main

import (
	"context"
	"time"

	"github.com/bsm/redislock"
	"github.com/redis/go-redis/v9"
)

func main() {
	Serve(Fields{"name": "redislock"}, func(lab Lab) (Client, error) {
		client := redis.NewClient(&redis.Options{Addr: lab.Addrs[0]})
		acquire := func(ctx context.Context, key string) (*Lease, error) {
			ctx, stop := context.WithTimeout(ctx, lab.Wait)
			defer stop()
			options := redislock.Options{RetryStrategy: redislock.LinearBackoff(100 * time.Millisecond)}
			lock, err := redislock.Obtain(ctx, client, key, lab.TTL, &options)
			if err != nil {
				return nil, err
			}
			return &Lease{Release: lock.Release}, nil
		}
		return Client{Acquire: acquire, Close: client.Close}, nil
	})
}
