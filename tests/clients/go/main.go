// franz-go or Sarama behind the commands of ../README.md.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"os"
	"strings"
	"sync"
	"time"
)

type header struct {
	Name  string `json:"name"`
	Value []byte `json:"value"`
}

type record struct {
	Partition int32    `json:"partition"`
	Offset    int64    `json:"offset"`
	Key       []byte   `json:"key"`
	Value     []byte   `json:"value"`
	Headers   []header `json:"headers"`
	Timestamp int64    `json:"timestamp"`
}

// when is the zero time, which both libraries take as now, if the record names none.
func (r record) when() time.Time {
	if r.Timestamp == 0 {
		return time.Time{}
	}
	return time.UnixMilli(r.Timestamp)
}

type command struct {
	Op, Brokers, Topic string

	Records     []record
	Codec       string
	Idempotent  bool
	Transaction *struct {
		ID       string
		Commit   bool
		Consumed *struct {
			Group, Topic string
			Offset       int64
		}
	}

	Group, Protocol, Isolation string
	Start, Until               map[int32]int64
	FetchBytes                 int32 `json:"fetch_bytes"`
	Count, Seconds             int

	Name, Value      string
	Partitions, Node int32
	Replicas         int16
}

func (c command) seeds() []string { return strings.Split(c.Brokers, ",") }

func say(kind string, content any) {
	if err := json.NewEncoder(os.Stdout).Encode(map[string]any{kind: content}); err != nil {
		log.Fatal(err)
	}
}

func sayResult(partition int32, offset int64, err error) {
	if err != nil {
		say("result", map[string]any{"error": err.Error()})
	} else {
		say("result", map[string]any{"partition": partition, "offset": offset})
	}
}

// reading is the progress of a consume command. Its context ends when that should stop.
type reading struct {
	context.Context
	stop      context.CancelFunc
	command   command
	lock      sync.Mutex
	seen      int
	positions map[int32]int64
}

func startReading(c command) *reading {
	ctx, stop := context.WithTimeout(context.Background(), time.Duration(c.Seconds)*time.Second)
	return &reading{Context: ctx, stop: stop, command: c, positions: map[int32]int64{}}
}

// take moves past a record, and prints it if it is data. It refuses once the reading has stopped.
func (r *reading) take(found record, isData bool) bool {
	r.lock.Lock()
	defer r.lock.Unlock()
	if r.Err() != nil {
		return false
	}
	if isData {
		say("record", found)
		r.seen++
	}
	r.positions[found.Partition] = found.Offset + 1
	finished := r.seen >= r.command.Count
	for partition, end := range r.command.Until {
		finished = finished && r.positions[partition] >= end
	}
	if finished {
		r.stop()
	}
	return true
}

func (r *reading) fail(err error) {
	r.lock.Lock()
	defer r.lock.Unlock()
	if r.Err() == nil {
		say("error", err.Error())
		r.stop()
	}
}

// wait returns the positions, once the reading has stopped.
func (r *reading) wait() map[int32]int64 {
	<-r.Done()
	r.lock.Lock()
	defer r.lock.Unlock()
	if errors.Is(r.Err(), context.DeadlineExceeded) {
		say("timed_out", true)
	}
	return r.positions
}

func main() {
	libraries := map[string]func(command) error{"franz-go": runFranz, "sarama": runSarama}
	if len(os.Args) != 2 || libraries[os.Args[1]] == nil {
		log.Fatal("the one argument is franz-go or sarama")
	}
	for input := json.NewDecoder(os.Stdin); ; {
		var c command
		if err := input.Decode(&c); err == io.EOF {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		if err := libraries[os.Args[1]](c); err != nil {
			say("error", err.Error())
		}
		say("done", true)
	}
}
