package main

import (
	"context"
	"fmt"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

func franzAdminister(ctx context.Context, client *kgo.Client, c command) error {
	admin := kadm.NewClient(client)
	switch c.Op {
	case "create_topic":
		_, err := admin.CreateTopic(ctx, c.Partitions, c.Replicas, nil, c.Topic)
		return err
	case "delete_topic":
		_, err := admin.DeleteTopic(ctx, c.Topic)
		return err
	case "set_config":
		change := []kadm.AlterConfig{{Name: c.Name, Value: &c.Value}}
		answers, err := admin.AlterTopicConfigs(ctx, change, c.Topic)
		if err != nil {
			return err
		}
		return answers[0].Err
	case "get_config":
		answers, err := admin.DescribeTopicConfigs(ctx, c.Topic)
		if err != nil {
			return err
		}
		for _, config := range answers[0].Configs {
			if config.Key == c.Name {
				say("answer", config.Value)
			}
		}
		return answers[0].Err
	case "list_groups":
		groups, err := admin.ListGroups(ctx)
		say("answer", groups.Groups())
		return err
	case "describe_group":
		groups, err := admin.DescribeGroups(ctx, c.Group)
		say("answer", groups[c.Group].State)
		return err
	case "describe_cluster":
		return franzDescribeCluster(ctx, client)
	case "describe_quorum":
		return franzDescribeQuorum(ctx, client)
	case "move":
		var request kadm.AlterPartitionAssignmentsReq
		request.Assign(c.Topic, 0, []int32{c.Node})
		answers, err := admin.AlterPartitionAssignments(ctx, request)
		if err != nil {
			return err
		}
		return answers.Error()
	}
	return fmt.Errorf("no such command: %s", c.Op)
}

func franzDescribeCluster(ctx context.Context, client *kgo.Client) error {
	answer, err := kmsg.NewPtrDescribeClusterRequest().RequestWith(ctx, client)
	if err != nil {
		return err
	}
	nodes := map[int32]string{}
	for _, broker := range answer.Brokers {
		nodes[broker.NodeID] = fmt.Sprintf("%s:%d", broker.Host, broker.Port)
	}
	say("answer", nodes)
	return kerr.ErrorForCode(answer.ErrorCode)
}

func franzDescribeQuorum(ctx context.Context, client *kgo.Client) error {
	request := kmsg.NewPtrDescribeQuorumRequest()
	request.Topics = []kmsg.DescribeQuorumRequestTopic{{
		Topic:      "__cluster_metadata",
		Partitions: []kmsg.DescribeQuorumRequestTopicPartition{{Partition: 0}},
	}}
	answer, err := request.RequestWith(ctx, client)
	if err != nil {
		return err
	}
	var voters []int32
	for _, topic := range answer.Topics {
		for _, voter := range topic.Partitions[0].CurrentVoters {
			voters = append(voters, voter.ReplicaID)
		}
	}
	say("answer", voters)
	return kerr.ErrorForCode(answer.ErrorCode)
}
