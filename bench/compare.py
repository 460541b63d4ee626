"""Run the same searches with Sluice and other tools on one local Kafka, and print Markdown.

Data and topics are kept in .dev/bench/. A wrong match count ends the run with status 2. A missed
target is marked in the tables.
"""

import argparse
import os
import re
import shutil
import sys
from pathlib import Path

import baseline
import chromium
import console_parts
import contenders
import floor_parts
import index_parts
import json_parts
import many_orders
import policy_parts
import proxy_parts
import registry_parts
import server_parts
import summary_parts
from localkafka import Cluster, KafkaError
from localregistry import Apicurio
from localsluice import ServeError
from measure import BenchError
from order_formats import AVRO, PROTOBUF
from workload import FOLDER, LAYOUTS, SEARCHES, ZSTD, Orders

JSON_PARTS = [*(layout.name for layout in LAYOUTS), "scale"]
# The format that each part's topic is in.
REGISTRY_PARTS = {"avro": AVRO, "protobuf": PROTOBUF, "mission": AVRO, "summaries": AVRO}
MORE_PARTS = ["floors", "far-partition", "index", "server", "policies"]
# These do not read the orders.
OWN_DATA_PARTS = ["summary-memory", "console", "proxy"]


def describe_setting(args: argparse.Namespace) -> None:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    kafka = contenders.jar_version("kafka-clients")
    print(
        f"{len(os.sched_getaffinity(0))} cores{f' of {model[1]}' if model else ''}, shared with"
        f" Kafka {kafka} on loopback. {', '.join(contenders.versions(args.tools))}.\n"
        f"{args.records:,} records in batches of up to {args.batch_bytes:,} bytes."
        f" Medians of {args.runs} runs, with LC_ALL=C.\n"
    )


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("--records", type=int, default=2_000_000)
    parser.add_argument("--runs", type=int, default=3, help="of each command; the median counts")
    parser.add_argument("--batch-bytes", type=int, default=1_000_000, help="before compression")
    for option, names, meaning in (
        (
            "--parts",
            [*JSON_PARTS, *REGISTRY_PARTS, *MORE_PARTS, *OWN_DATA_PARTS],
            "what to measure",
        ),
        ("--searches", [search.name for search in SEARCHES], "in the parts that read JSON"),
        ("--tools", contenders.TOOLS, "each runs in the parts that it suits"),
    ):
        parser.add_argument(option, nargs="+", choices=names, default=names, help=meaning)
    parser.add_argument("--keep", action="store_true", help="leave the servers up, for profiling")
    args = parser.parse_args()
    if min(args.records, args.runs, args.batch_bytes) < 1:
        parser.error("--records, --runs and --batch-bytes must be positive")
    if not {*JSON_PARTS, "summaries", "policies"} & set(args.parts):
        args.tools = [tool for tool in args.tools if tool != "kcat"]
    for part in ("policies", "summary-memory", "index", "far-partition"):
        if part in args.parts and not shutil.which("kcat"):
            parser.error(f"kcat is not on PATH: install it, or leave {part} out of --parts")
    if "kcat" in args.tools and not shutil.which("kcat"):
        parser.error("kcat is not on PATH: install it, or leave it out of --tools")
    for part in ("console", "index"):
        if part in args.parts and not chromium.find():
            parser.error(f"chromium is not on PATH: install it, or leave {part} out of --parts")
    if "proxy" in args.parts and not shutil.which("haproxy"):
        parser.error("haproxy is not on PATH: install it, or leave proxy out of --parts")
    return args


def run_json_parts(args: argparse.Namespace, orders: Orders, address: str) -> None:
    plan = json_parts.Plan([s for s in SEARCHES if s.name in args.searches], args.tools, args.runs)
    topics = {each: orders.topic(address, each) for each in LAYOUTS if each.name in args.parts}
    copies = (1, json_parts.SCALE) if "scale" in args.parts else ()
    sizes = [orders.topic(address, ZSTD, n) for n in copies]
    for layout, topic in topics.items():
        print(f"## Compression {layout.codec}, partitions {layout.partitions}\n")
        json_parts.compare(topic, plan, has_targets=layout is ZSTD)
    if sizes:
        print(f"## From {sizes[0].records:,} to {sizes[1].records:,} records\n")
        json_parts.scale(sizes[0], sizes[1], plan)


def run_registry_parts(
    args: argparse.Namespace, orders: Orders, cluster: Cluster, registry: Apicurio
) -> None:
    registry.start()
    # The registry starts empty. Given every schema in one order, it gives the ids that the kept
    # topics have.
    ids = {
        each: registry.register(f"orders-{each.name}-value", each.schema, each.schema_type)
        for each in (AVRO, PROTOBUF)
    }
    for avro in (None, (registry.url, ids[AVRO])) if "index" in args.parts else ():
        many = many_orders.load(orders, cluster, index_parts.COPIES, avro=avro)
        if avro:
            registry.register(f"{many.topic.name}-value", AVRO.schema, AVRO.schema_type)
        index_parts.run(many, cluster, args.runs)
    for part, form in REGISTRY_PARTS.items():
        if part not in args.parts:
            continue
        topic = orders.registry_topic(cluster.address(), registry.url, form, ids[form])
        registry.register(f"{topic.name}-value", form.schema, form.schema_type)
        if part == "mission":
            registry_parts.find_one_order(topic, cluster, args.tools, args.runs)
        elif part == "summaries":
            as_json = orders.topic(cluster.address(), ZSTD)
            summary_parts.speed(orders, as_json, topic, args.tools, args.runs)
        else:
            registry_parts.find_failed_orders(topic, form, args.tools, args.runs)


def run_searches(args: argparse.Namespace, cluster: Cluster, registry: Apicurio) -> None:
    orders = Orders(args.records, args.batch_bytes)
    run_json_parts(args, orders, cluster.address())
    if "floors" in args.parts:
        floor_parts.over_the_floor(orders, orders.topic(cluster.address(), ZSTD), args.runs)
    if "far-partition" in args.parts:
        many = many_orders.load(orders, cluster, floor_parts.FAR_COPIES, partitions=1)
        floor_parts.far_partition(many, cluster, args.runs)
    if {*REGISTRY_PARTS, "index"} & set(args.parts):
        run_registry_parts(args, orders, cluster, registry)
    if "server" in args.parts:
        topic = orders.topic(cluster.address(), ZSTD)
        server_parts.overhead(topic, args.runs)
        server_parts.crowd(topic)
    if "policies" in args.parts:
        policy_parts.run(orders, cluster.address(), args.runs)


def main() -> int:
    args = parse_arguments()
    cluster = Cluster(FOLDER / "kafka", secure=True, relayed=True, detach=args.keep, jvm=["-Xmx1g"])
    registry = Apicurio(FOLDER / "registry", detach=args.keep)
    try:
        describe_setting(args)
        if "proxy" in args.parts:
            proxy_parts.run(args.records, args.batch_bytes, args.runs)
        if set(args.parts) - {"proxy"}:
            cluster.start()
        if set(args.parts) - set(OWN_DATA_PARTS):
            run_searches(args, cluster, registry)
        if "summary-memory" in args.parts:
            summary_parts.memory(cluster.address(), args.records * json_parts.SCALE, args.runs)
        if "console" in args.parts:
            console_parts.run(cluster.address(), args.records, args.runs)
        baseline.report()
    except (BenchError, KafkaError, ServeError) as error:
        print(f"bench: {error}", file=sys.stderr)
        return 2
    finally:
        if args.keep and cluster.nodes[1].pid():
            print(f"The servers stay up until the next run without --keep: {cluster.address()}")
        else:
            registry.stop()
            cluster.stop()
    return 0


if __name__ == "__main__":
    sys.exit(main())
