"""One partition over a slow link, which takes several connections."""

import random

from harness import Record


def test_a_long_range_comes_whole_and_in_order(read_once, kafka, relay):
    dice = random.Random(1)
    topic = kafka.topic()
    for size, count in ((20_000, 1500), (500, 20_000), (100_000, 200)):
        topic.produce(*(Record(dice.randbytes(size)) for _ in range(count)), batch_size=300_000)
    relay.delay(b"", 0.02)
    result = read_once.at(relay.address)(topic, "-f", r"%o\n")
    assert (result.lines, result.ending) == ([str(n) for n in range(21_700)], (0, "end"))
    assert relay.connections > 4
