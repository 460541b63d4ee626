"""Start Kafka and a Schema Registry, load sample topics, and serve the console and a proxy.

Ctrl-C stops whatever this started. $SLUICE_BINARY names a binary to use in place of building one.
"""

import argparse
import os
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path

import demo_cluster
from demo_records import wanted_order
from localkafka import ROOT, Cluster, KafkaError, shared_cluster
from localregistry import Apicurio, shared_registry
from localsluice import ServeError, proxy, serve

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
TRICKLE_SECONDS = 0.5
PROXY_PORT = 9192


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev run", description=__doc__)
    parser.add_argument("--orders", type=int, default=2_000_000, help="the size of the big topic")
    parser.add_argument("--port", type=int, default=8080, help="if it is taken, another is used")
    parser.add_argument(
        "--folder", type=Path, help="keep everything here, with a Kafka and a registry of its own"
    )
    args = parser.parse_args()
    if args.orders < 1 or not 0 <= args.port <= 65535:
        parser.error("--orders must be positive, and --port from 0 to 65535")
    return args


def ignore_signals() -> None:
    for each in STOP_SIGNALS:
        signal.signal(each, signal.SIG_IGN)


def interrupt(*_: object) -> None:
    ignore_signals()
    raise KeyboardInterrupt


def is_free(port: int) -> bool:
    try:
        with socket.create_server(("127.0.0.1", port)):
            return True
    except OSError:
        return False


def open_browser(url: str) -> None:
    has_display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if has_display and shutil.which("xdg-open"):
        # The browser is the user's, so Ctrl-C must not reach it.
        quiet = subprocess.DEVNULL
        subprocess.Popen(
            ["xdg-open", url], stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
        )


def start_servers(folder: Path | None, started: ExitStack) -> tuple[str, Apicurio]:
    """Return the broker's address and the registry. One that was already up is left so."""
    cluster = Cluster(folder / "kafka", detach=True) if folder else shared_cluster()
    registry = Apicurio(folder / "registry", detach=True) if folder else shared_registry()
    if not any(node.pid() for node in cluster.nodes.values()):
        print("Starting Kafka", file=sys.stderr)
        started.callback(cluster.stop)
        cluster.start()
    if not registry.pid():
        print("Starting the Schema Registry", file=sys.stderr)
        started.callback(registry.stop)
        registry.start()
    return cluster.address(), registry


def run(args: argparse.Namespace, started: ExitStack) -> None:
    binary = Path(os.environ.get("SLUICE_BINARY") or ROOT / "build/bin/sluice").resolve()
    folder = (args.folder or ROOT / ".dev/demo").resolve()
    folder.mkdir(parents=True, exist_ok=True)
    address, registry = start_servers(args.folder, started)
    demo_cluster.load_orders(address, args.orders)
    demo_cluster.load_plain_topics(address, args.orders)
    demo_cluster.load_registry_topics(address, registry, args.orders)
    demo_cluster.place_groups(address)

    port = args.port if is_free(args.port) else 0
    settings = demo_cluster.server_settings(address, registry.url, folder, port)
    server = started.enter_context(serve(binary, folder, settings))
    port = PROXY_PORT if is_free(PROXY_PORT) and is_free(PROXY_PORT + 1) else 0
    front = started.enter_context(proxy(binary, folder, demo_cluster.proxy_settings(address, port)))
    trials = "".join(
        f"{policy}:\n  {shlex.join([str(binary), *words, '-b', front.url])}\n"
        for policy, words in demo_cluster.PROXY_TRIALS.items()
    )
    wanted = wanted_order(args.orders)
    search = [str(binary), "read", "orders", "--server", server.url, "--contains", wanted]
    print(
        f"\nThe console is at {server.url}\n\n"
        f"Open the topic orders, and find {wanted} among its {args.orders:,} records. Or run:\n"
        f"  {shlex.join(search)}\n\n"
        f"The proxy is at {front.url}, and logs each request to {front.log}\n"
        f"Point any Kafka client at it, or try these.\n{trials}\n"
        f"Kafka is at {address}, and the registry at {registry.url}\n"
        "Press Ctrl-C to stop.",
        flush=True,
    )
    open_browser(server.url)
    for _ in started.enter_context(closing(demo_cluster.trickle(address))):
        time.sleep(TRICKLE_SECONDS)
        for name, running in {"server": server, "proxy": front}.items():
            if running.process.poll() is not None:
                raise ServeError(f"the {name} ended; see {running.log}")


def main() -> int:
    args = parse_arguments()
    for each in STOP_SIGNALS:
        signal.signal(each, interrupt)
    with ExitStack() as started:
        try:
            run(args, started)
        except KeyboardInterrupt:
            print("\nStopping", file=sys.stderr)
        except (KafkaError, ServeError, OSError) as error:
            print(f"demo: {error}", file=sys.stderr)
            return 2
        finally:
            ignore_signals()
    return 0


if __name__ == "__main__":
    sys.exit(main())
