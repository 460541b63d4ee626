"""`./dev kafka`: start or stop Apache Kafka on loopback. Topics are kept in .dev/kafka/."""

import argparse
import sys

from localkafka import PASSWORD, STORE_PASSWORD, USER, Cluster, KafkaError, Listener, shared_cluster


def describe(cluster: Cluster) -> None:
    if cluster.pki:
        for listener in cluster.listeners:
            if listener is not Listener.CONTROLLER:
                print(f"{listener:15} {cluster.address(listener)}")
        print(f"SASL user {USER}, password {PASSWORD}")
        print(f"Certificates in {cluster.pki.folder}, password {STORE_PASSWORD}")
    print(cluster.nodes[1].address())


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev kafka", description=__doc__)
    parser.add_argument("action", choices=["up", "down"])
    parser.add_argument("--nodes", type=int, choices=[1, 3], default=1)
    parser.add_argument("--secure", action="store_true", help="add TLS and SASL listeners")
    args = parser.parse_args()
    cluster = shared_cluster(nodes=args.nodes, secure=args.secure)
    try:
        if args.action == "up":
            cluster.start()
            describe(cluster)
        else:
            cluster.stop()
    except KafkaError as error:
        print(f"dev: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
