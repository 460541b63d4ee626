package main

import (
	"context"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

var franzCodecs = map[string]kgo.CompressionCodec{
	"none":   kgo.NoCompression(),
	"gzip":   kgo.GzipCompression(),
	"snappy": kgo.SnappyCompression(),
	"lz4":    kgo.Lz4Compression(),
	"zstd":   kgo.ZstdCompression(),
}

func runFranz(c command) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Duration(c.Seconds+60)*time.Second)
	defer cancel()
	options, work := []kgo.Opt{}, franzAdminister
	switch c.Op {
	case "produce":
		options, work = franzProducerOptions(c), franzProduce
	case "consume":
		options, work = franzConsumerOptions(c), franzConsume
	}
	options = append(options, kgo.SeedBrokers(c.seeds()...), kgo.FetchMaxWait(500*time.Millisecond))
	if c.Transaction != nil && c.Transaction.Consumed != nil {
		return franzConsumeAndProduce(ctx, options, c)
	}
	client, err := kgo.NewClient(options...)
	if err != nil {
		return err
	}
	defer client.Close()
	return work(ctx, client, c)
}

func franzProducerOptions(c command) []kgo.Opt {
	options := []kgo.Opt{
		kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.ProducerBatchCompression(franzCodecs[c.Codec]),
	}
	if !c.Idempotent {
		options = append(options, kgo.DisableIdempotentWrite())
	}
	if c.Transaction != nil {
		options = append(options, kgo.TransactionalID(c.Transaction.ID))
	}
	return options
}

func franzSend(ctx context.Context, client *kgo.Client, c command) {
	var records []*kgo.Record
	for _, r := range c.Records {
		made := &kgo.Record{
			Topic: c.Topic, Partition: r.Partition, Key: r.Key, Value: r.Value, Timestamp: r.when(),
		}
		for _, h := range r.Headers {
			made.Headers = append(made.Headers, kgo.RecordHeader{Key: h.Name, Value: h.Value})
		}
		records = append(records, made)
	}
	errs := map[*kgo.Record]error{}
	for _, result := range client.ProduceSync(ctx, records...) {
		errs[result.Record] = result.Err
	}
	for _, r := range records {
		sayResult(r.Partition, r.Offset, errs[r])
	}
}

func franzProduce(ctx context.Context, client *kgo.Client, c command) error {
	if c.Transaction == nil {
		franzSend(ctx, client, c)
		return nil
	}
	if err := client.BeginTransaction(); err != nil {
		return err
	}
	franzSend(ctx, client, c)
	return client.EndTransaction(ctx, kgo.TransactionEndTry(c.Transaction.Commit))
}

// The library only puts offsets in a transaction if it has read up to them as a group's member.
func franzConsumeAndProduce(ctx context.Context, options []kgo.Opt, c command) error {
	consumed := c.Transaction.Consumed
	options = append(options, kgo.ConsumerGroup(consumed.Group), kgo.ConsumeTopics(consumed.Topic))
	session, err := kgo.NewGroupTransactSession(options...)
	if err != nil {
		return err
	}
	defer session.Close()
	if err := session.Begin(); err != nil {
		return err
	}
	for position := int64(0); position < consumed.Offset; {
		fetches := session.PollRecords(ctx, 1)
		if err := fetches.Err(); err != nil {
			return err
		}
		fetches.EachRecord(func(r *kgo.Record) { position = r.Offset + 1 })
	}
	franzSend(ctx, session.Client(), c)
	_, err = session.End(ctx, kgo.TransactionEndTry(c.Transaction.Commit))
	return err
}

func franzConsumerOptions(c command) []kgo.Opt {
	if c.Protocol == "share" {
		return []kgo.Opt{kgo.ShareGroup(c.Group), kgo.ConsumeTopics(c.Topic)}
	}
	options := []kgo.Opt{kgo.FetchMaxPartitionBytes(c.FetchBytes)}
	if c.Isolation == "read_committed" {
		options = append(options, kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	}
	if c.Until != nil {
		// The library has no other way to tell that it has passed a transaction's marker.
		options = append(options, kgo.KeepControlRecords())
	}
	if c.Protocol == "consumer" {
		options = append(options, kgo.ServerSideBalancer())
	}
	if c.Group != "" {
		return append(options,
			kgo.ConsumerGroup(c.Group), kgo.ConsumeTopics(c.Topic), kgo.DisableAutoCommit())
	}
	starts := map[int32]kgo.Offset{}
	for partition, offset := range c.Start {
		starts[partition] = kgo.NewOffset().At(offset)
	}
	return append(options, kgo.ConsumePartitions(map[string]map[int32]kgo.Offset{c.Topic: starts}))
}

func franzConsume(ctx context.Context, client *kgo.Client, c command) error {
	progress := startReading(c)
	for progress.Err() == nil {
		fetches := client.PollRecords(progress, 1)
		for _, r := range fetches.Records() {
			found := record{r.Partition, r.Offset, r.Key, r.Value, []header{}, r.Timestamp.UnixMilli()}
			for _, h := range r.Headers {
				found.Headers = append(found.Headers, header{h.Key, h.Value})
			}
			if progress.take(found, !r.Attrs.IsControl()) && c.Protocol == "share" {
				r.Ack(kgo.AckAccept)
			}
		}
		if err := fetches.Err(); err != nil {
			progress.fail(err)
		}
	}
	positions := progress.wait()
	if c.Protocol == "share" {
		return client.FlushAcks(ctx)
	}
	if c.Group == "" {
		say("offsets", positions)
		return nil
	}
	if err := client.CommitUncommittedOffsets(ctx); err != nil {
		return err
	}
	found, err := kadm.NewClient(client).FetchOffsets(ctx, c.Group)
	if err != nil {
		return err
	}
	committed := map[int32]int64{}
	for partition, each := range found[c.Topic] {
		committed[partition] = each.At
	}
	say("offsets", committed)
	return found.Error()
}
