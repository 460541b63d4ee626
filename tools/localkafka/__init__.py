"""A real Apache Kafka on loopback, for the demo, the tests and the benchmark."""

from localkafka.cluster import Cluster, Node, shared_cluster
from localkafka.java import ROOT, KafkaError, java_command
from localkafka.pki import STORE_PASSWORD, Pki
from localkafka.settings import MECHANISMS, PASSWORD, REAUTH_MS, RELAY, USER, Listener, free_port

__all__ = [
    "MECHANISMS",
    "PASSWORD",
    "REAUTH_MS",
    "RELAY",
    "ROOT",
    "STORE_PASSWORD",
    "USER",
    "Cluster",
    "KafkaError",
    "Listener",
    "Node",
    "Pki",
    "free_port",
    "java_command",
    "shared_cluster",
]
