"""`./dev registry`: start or stop a Schema Registry on loopback. It forgets all when it stops."""

import argparse
import sys

from localkafka import KafkaError
from localregistry import shared_registry


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev registry", description=__doc__)
    parser.add_argument("action", choices=["up", "down"])
    registry = shared_registry()
    try:
        if parser.parse_args().action == "down":
            registry.stop()
            return 0
        registry.start()
    except KafkaError as error:
        print(f"dev: {error}", file=sys.stderr)
        return 2
    print(registry.url)
    return 0


if __name__ == "__main__":
    sys.exit(main())
