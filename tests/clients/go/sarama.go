package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/IBM/sarama"
)

func runSarama(c command) error {
	config := sarama.NewConfig()
	config.Version = sarama.MaxVersion
	switch c.Op {
	case "produce":
		return saramaProduce(config, c)
	case "consume":
		config.Consumer.Return.Errors = true
		config.Consumer.Offsets.Initial = sarama.OffsetOldest
		config.Consumer.Fetch.Default = c.FetchBytes
		if c.Isolation == "read_committed" {
			config.Consumer.IsolationLevel = sarama.ReadCommitted
		}
		if c.Group == "" {
			return saramaConsume(config, c)
		}
		return saramaConsumeInGroup(config, c)
	}
	return fmt.Errorf("no such command: %s", c.Op)
}

func saramaProduce(config *sarama.Config, c command) error {
	if err := config.Producer.Compression.UnmarshalText([]byte(c.Codec)); err != nil {
		return err
	}
	config.Producer.Partitioner = sarama.NewManualPartitioner
	config.Producer.Return.Successes = true
	config.Producer.RequiredAcks = sarama.WaitForAll
	config.Producer.Idempotent = c.Idempotent
	config.Producer.Flush.Frequency = 100 * time.Millisecond
	config.Net.MaxOpenRequests = 1
	if c.Transaction != nil {
		config.Producer.Transaction.ID = c.Transaction.ID
	}
	producer, err := sarama.NewSyncProducer(c.seeds(), config)
	if err != nil {
		return err
	}
	defer producer.Close()
	if c.Transaction == nil {
		saramaSend(producer, c)
		return nil
	}
	if err := producer.BeginTxn(); err != nil {
		return err
	}
	saramaSend(producer, c)
	if consumed := c.Transaction.Consumed; consumed != nil {
		offsets := map[string][]*sarama.PartitionOffsetMetadata{
			consumed.Topic: {{Offset: consumed.Offset}},
		}
		if err := producer.AddOffsetsToTxn(offsets, consumed.Group); err != nil {
			return err
		}
	}
	if c.Transaction.Commit {
		return producer.CommitTxn()
	}
	return producer.AbortTxn()
}

func saramaSend(producer sarama.SyncProducer, c command) {
	var messages []*sarama.ProducerMessage
	for _, r := range c.Records {
		made := &sarama.ProducerMessage{
			Topic: c.Topic, Partition: r.Partition, Timestamp: r.when(),
			Key: sarama.ByteEncoder(r.Key), Value: sarama.ByteEncoder(r.Value),
		}
		for _, h := range r.Headers {
			made.Headers = append(made.Headers, sarama.RecordHeader{Key: []byte(h.Name), Value: h.Value})
		}
		messages = append(messages, made)
	}
	var failures sarama.ProducerErrors
	errors.As(producer.SendMessages(messages), &failures)
	errs := map[*sarama.ProducerMessage]error{}
	for _, failure := range failures {
		errs[failure.Msg] = failure.Err
	}
	for _, m := range messages {
		sayResult(m.Partition, m.Offset, errs[m])
	}
}

func saramaRecord(m *sarama.ConsumerMessage) record {
	found := record{m.Partition, m.Offset, m.Key, m.Value, []header{}, m.Timestamp.UnixMilli()}
	for _, h := range m.Headers {
		found.Headers = append(found.Headers, header{string(h.Key), h.Value})
	}
	return found
}

func saramaConsume(config *sarama.Config, c command) error {
	// With no buffer, an error cannot overtake the records before it.
	config.ChannelBufferSize = 0
	consumer, err := sarama.NewConsumer(c.seeds(), config)
	if err != nil {
		return err
	}
	defer consumer.Close()
	progress := startReading(c)
	defer progress.stop()
	for partition, offset := range c.Start {
		source, err := consumer.ConsumePartition(c.Topic, partition, offset)
		if err != nil {
			return err
		}
		defer source.Close()
		go saramaDrain(source, progress)
	}
	say("offsets", progress.wait())
	return nil
}

func saramaDrain(source sarama.PartitionConsumer, progress *reading) {
	for {
		select {
		case message, open := <-source.Messages():
			if !open {
				return
			}
			progress.take(saramaRecord(message), true)
		case err, open := <-source.Errors():
			if !open {
				return
			}
			progress.fail(err)
		}
	}
}

type saramaMember struct{ progress *reading }

func (saramaMember) Setup(sarama.ConsumerGroupSession) error   { return nil }
func (saramaMember) Cleanup(sarama.ConsumerGroupSession) error { return nil }

func (m saramaMember) ConsumeClaim(
	session sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim,
) error {
	for message := range claim.Messages() {
		if m.progress.take(saramaRecord(message), true) {
			session.MarkMessage(message, "")
		}
	}
	return nil
}

func saramaConsumeInGroup(config *sarama.Config, c command) error {
	group, err := sarama.NewConsumerGroup(c.seeds(), c.Group, config)
	if err != nil {
		return err
	}
	progress := startReading(c)
	go func() {
		for err := range group.Errors() {
			progress.fail(err)
		}
	}()
	for progress.Err() == nil {
		if err := group.Consume(progress, []string{c.Topic}, saramaMember{progress}); err != nil {
			progress.fail(err)
		}
	}
	progress.wait()
	if err := group.Close(); err != nil {
		return err
	}
	return saramaSayCommitted(config, c)
}

func saramaSayCommitted(config *sarama.Config, c command) error {
	admin, err := sarama.NewClusterAdmin(c.seeds(), config)
	if err != nil {
		return err
	}
	defer admin.Close()
	found, err := admin.ListConsumerGroupOffsets(c.Group, nil)
	if err != nil {
		return err
	}
	committed := map[int32]int64{}
	for partition := range c.Start {
		if block := found.GetBlock(c.Topic, partition); block != nil {
			committed[partition] = block.Offset
		}
	}
	say("offsets", committed)
	return nil
}
