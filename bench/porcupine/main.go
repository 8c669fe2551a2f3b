// The peer of `locklab check`: Porcupine with a mutex model, on the same JSON Lines or CSV file.
//
// A hold is two operations, lock and unlock, each called and returned at the instant of its row. Rows of one instant
// may so take effect in any order, and the history is linearizable exactly if no two holds of a key overlap.
// Tokens are not read, since a mutex has none.
package main

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"flag"
	"io"
	"log"
	"maps"
	"os"
	"runtime/metrics"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/anishathalye/porcupine"
)

type row struct {
	Time   time.Time `json:"time"`
	Client string    `json:"client"`
	Event  string    `json:"event"`
	Key    string    `json:"key"`
}

// The state is the holder's name, or "" while the lock is free.
var mutex = porcupine.Model{
	Init: func() any { return "" },
	Step: func(holder, input, _ any) (bool, any) {
		r := input.(*row)
		if r.Event == "acquired" {
			return holder == "", r.Client
		}
		return holder == r.Client, ""
	},
	Partition: func(history []porcupine.Operation) [][]porcupine.Operation {
		byKey := map[string][]porcupine.Operation{}
		for _, operation := range history {
			key := operation.Input.(*row).Key
			byKey[key] = append(byKey[key], operation)
		}
		return slices.Collect(maps.Values(byKey))
	},
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func readJSONLines(file io.Reader, add func(*row)) {
	for decoder := json.NewDecoder(file); decoder.More(); {
		r := new(row)
		add(must(r, decoder.Decode(r)))
	}
}

func readCSV(file io.Reader, add func(*row)) {
	reader := csv.NewReader(file)
	reader.ReuseRecord = true
	header := must(reader.Read())
	at, client := slices.Index(header, "time"), slices.Index(header, "client")
	event, key := slices.Index(header, "event"), slices.Index(header, "key")
	for cells, err := reader.Read(); err != io.EOF; cells, err = reader.Read() {
		must(cells, err)
		add(&row{must(time.Parse(time.RFC3339Nano, cells[at])), cells[client], cells[event], cells[key]})
	}
}

func megabytes() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/total:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64() >> 20
}

var finishing sync.Mutex

func finish(verdict string, events int) {
	finishing.Lock()
	var usage syscall.Rusage
	must(0, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	cpu := time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	result := map[string]any{"verdict": verdict, "events": events, "cpuSeconds": cpu.Seconds(), "megabytes": megabytes()}
	must(0, json.NewEncoder(os.Stdout).Encode(result))
	os.Exit(0)
}

// Porcupine keeps a set of all of a key's operations for each step, which for a million of one key is 125 GB.
func giveUpAt(maxMegabytes uint64, maxTime time.Duration) {
	const headroomMegabytes = 200
	time.AfterFunc(maxTime, func() { finish("time", 0) })
	for range time.Tick(5 * time.Millisecond) {
		if megabytes()+headroomMegabytes > maxMegabytes {
			finish("memory", 0)
		}
	}
}

func main() {
	maxMegabytes := flag.Uint64("megabytes", 4000, "give up before taking this much memory")
	maxTime := flag.Duration("time", 30*time.Second, "give up after this long")
	flag.Parse()
	go giveUpAt(*maxMegabytes, *maxTime)

	read := readJSONLines
	if strings.HasSuffix(flag.Arg(0), ".csv") {
		read = readCSV
	}
	var history []porcupine.Operation
	read(bufio.NewReaderSize(must(os.Open(flag.Arg(0))), 1<<20), func(r *row) {
		history = append(history, porcupine.Operation{Input: r, Call: r.Time.UnixNano(), Return: r.Time.UnixNano()})
	})
	if porcupine.CheckOperations(mutex, history) {
		finish("clean", len(history))
	}
	finish("overlap", len(history))
}
