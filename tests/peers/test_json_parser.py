"""The JSON parser against Python's, on documents with random damage."""

import json
import os
import random
import subprocess

import pytest

from localkafka import ROOT

SEEDS = [
    rb'{"a":[1,-2.5e+3,{"b":"c\"\\"}],"d":{},"e":[[],null,true,false],"long":"%s"}' % (b"x" * 70),
    r' [ "è😀\u00e8\ud800\/" , 18446744073709551616 , 1e999 , { "k" : 0.10 } ] '.encode(),
    b'"text"',
    b"-10.5",
]
DAMAGE = [bytes([byte]) for byte in b'[]{},:"\\ \t\r0123-+.eEutn\x00\x0c\x1a\x7f\xc3\xff'] + [
    b""
] * 8


def damaged(rng):
    text = rng.choice(SEEDS)
    for _ in range(rng.randrange(4)):
        at = rng.randrange(len(text) + 1)
        text = text[:at] + rng.choice(DAMAGE) + text[at + rng.randrange(2) :]
    return text


def read(text):
    """The value with its numbers as written, in a list, or None."""
    try:
        return [json.loads(text.decode(), parse_int=str, parse_float=str, object_pairs_hook=list)]
    except ValueError:
        return None


@pytest.mark.parametrize("kernel", ["best", "fallback"])
def test_accepts_and_reads_what_python_does(kernel):
    rng = random.Random(8259)
    texts = [damaged(rng) for _ in range(50_000)]
    forced = {} if kernel == "best" else {"SIMDJSON_FORCE_IMPLEMENTATION": kernel}
    done = subprocess.run(
        [ROOT / "build/bin/driver_json_select"],
        input=b"".join(b"$\t" + text + b"\n" for text in texts),
        env=os.environ | forced,
        capture_output=True,
        check=True,
    )
    for text, answer in zip(texts, done.stdout.splitlines(), strict=True):
        assert (None if answer == b"invalid" else read(answer)[0]) == read(text), text
