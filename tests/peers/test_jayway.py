"""JSONPath against Jayway's own implementation.

The two must agree on every case, except where a rule says that Sluice differs and what it gives
instead. A rule that explains no difference fails the test too.
"""

import json
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from itertools import product
from operator import eq, ge, gt, le, lt, ne
from pathlib import Path

import pytest

from localkafka import ROOT, java_command

SLUICE = [ROOT / "build/bin/driver_json_select"]
JAYWAY = java_command(str(Path(__file__).with_name("JaywayPeer.java")))

MISSING = object()
SCALARS = [None, True, False, 0, 1, 1.0, 2, -1.5, "", "1", "1.0", "2", "a", "A", "ab", "😀"]
ARRAYS = [[], [1], [1.0], [1, 2], [2, 3], ["1"], ["a"], ["a", "b"], [None], [True], [[1]]]
VALUES = [MISSING, *SCALARS, *ARRAYS, {}, {"a": 1}]

COMPARISONS = {"==": eq, "!=": ne, "<": lt, "<=": le, ">": gt, ">=": ge}
SET_OPERATORS = ["subsetof", "anyof", "noneof"]
MEMBERSHIP = ["in", "nin", "contains", *SET_OPERATORS]


def ask(command, questions):
    """Each answer is a list of nodes, "refused" or "failed". Doubles hold about 15 digits."""
    lines = "".join(f"{path}\t{json.dumps(document)}\n" for path, document in questions)
    done = subprocess.run(command, input=lines, capture_output=True, encoding="utf-8", check=True)
    return [
        json.loads(line, parse_float=lambda text: float(f"{float(text):.14e}"))
        if line.startswith("[")
        else line
        for line in done.stdout.splitlines()
    ]


def ask_both(questions):
    return list(zip(ask(SLUICE, questions), ask(JAYWAY, questions), strict=True))


def holding(**members):
    return {name: value for name, value in members.items() if value is not MISSING}


def is_number(value):
    return type(value) in (int, float)


def as_number(value):
    spelled = isinstance(value, str) and value.replace(".", "", 1).isdigit()
    return Decimal(str(value)) if is_number(value) or spelled else None


def is_mixed(left, right):
    """A number, and text that spells one."""
    numbers = as_number(left) is not None and as_number(right) is not None
    return numbers and is_number(left) != is_number(right)


def same(left, right):
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(same, left, right))
    return left == right and isinstance(left, bool) == isinstance(right, bool)


def elements(value):
    return value if isinstance(value, list) else [value]


def has(array, wanted):
    return any(
        as_number(item) == as_number(wanted) if is_mixed(item, wanted) else same(item, wanted)
        for item in array
    )


def membership(a, op, b):
    if op == "contains":
        return isinstance(a, list) and has(a, b)
    if not isinstance(b, list):
        return False
    if op in ("in", "nin"):
        return has(b, a) == (op == "in")
    found = [has(b, item) for item in elements(a)]
    answers = {"subsetof": all(found), "anyof": any(found), "noneof": not any(found)}
    return isinstance(a, list) and answers[op]


@dataclass(frozen=True)
class Rule:
    """Where `applies(a, op, b)`, Sluice finds `a op b` to be `gives(a, op, b)`."""

    reason: str
    applies: Callable
    gives: Callable


RULES = [
    Rule(
        "a number compares by value with text that spells one, in either order and in < and >",
        lambda a, op, b: op in COMPARISONS and is_mixed(a, b),
        lambda a, op, b: COMPARISONS[op](as_number(a), as_number(b)),
    ),
    Rule(
        "membership uses that same equality",
        lambda a, op, b: (
            op in MEMBERSHIP and any(is_mixed(*pair) for pair in product(elements(a), elements(b)))
        ),
        membership,
    ),
    Rule(
        "RFC: two missing values are equal, and so are [1] and [1.0]",
        lambda a, op, b: (
            op in ("==", "!=") and (a is MISSING or isinstance(a, list)) and same(a, b)
        ),
        lambda a, op, b: op == "==",
    ),
    Rule(
        "RFC: <= and >= hold between equal values of any kind",
        lambda a, op, b: op in ("<=", ">=") and same(a, b),
        lambda a, op, b: True,
    ),
    Rule(
        "an array may hold arrays, on which Jayway throws",
        lambda a, op, b: op in MEMBERSHIP and [[1]] in (a, b),
        membership,
    ),
    Rule(
        "nin needs an array on its right, where Jayway also takes an object",
        lambda a, op, b: op == "nin" and isinstance(b, dict),
        lambda a, op, b: False,
    ),
    Rule(
        "size counts characters and not UTF-16 units",
        lambda a, op, b: op == "size" and a == "😀",
        lambda a, op, b: same(b, 1),
    ),
    Rule(
        "size is exact, where Jayway drops a fraction and gives an object the size -1",
        lambda a, op, b: op == "size" and b == -1.5,
        lambda a, op, b: False,
    ),
    Rule(
        "empty works on an object, on which Jayway throws",
        lambda a, op, b: op == "empty" and isinstance(a, dict),
        lambda a, op, b: (not a) is b,
    ),
]


def can_be_written(op, value):
    """Whether Sluice takes `value` as a literal on the right of `op`."""
    if op in ("in", "nin", *SET_OPERATORS):
        return isinstance(value, list)
    if op == "size":
        return is_number(value)
    if op == "empty":
        return isinstance(value, bool)
    return value is not MISSING and not isinstance(value, dict)


def operator_cases():
    for a, op, b in product(VALUES, [*COMPARISONS, *MEMBERSHIP, "size", "empty"], VALUES):
        yield (a, op, b), (f"$[?(@.a {op} @.b)].id", holding(id=7, a=a, b=b))
        if can_be_written(op, b):
            literal = json.dumps(b, ensure_ascii=False)
            yield (a, op, b), (f"$[?(@.a {op} {literal})].id", [holding(id=7, a=a)])


def test_operators():
    cases, questions = zip(*operator_cases(), strict=True)
    used, unexplained = set(), []
    for case, question, (ours, theirs) in zip(cases, questions, ask_both(questions), strict=True):
        rule = next((rule for rule in RULES if rule.applies(*case)), None)
        if rule is None:
            expected = theirs
        else:
            expected = [7] if rule.gives(*case) else []
            if ours != theirs:
                used.add(rule.reason)
        if ours != expected:
            unexplained.append(f"{question}: Sluice {ours}, Jayway {theirs}")
    assert not unexplained, "\n".join(unexplained)
    assert used == {rule.reason for rule in RULES}


FUNCTIONS = ["length", "min", "max", "avg", "sum", "stddev", "keys", "first", "last"]
ARGUMENTS = [
    *[MISSING, None, 7, "abc", {}, {"x": 1, "y": [2]}, [], [5], [1, 3], [-3, -1], ["a", "b"]],
    *[[1, "9", None, 3], [0.5, 2.25, 10], [2, 4, 4, 4, 5, 5, 7, 9], [[1], {"x": 2}]],
]
FUNCTION_DIFFERENCES = [
    ("length", "abc", [3]),  # A string has a length.
    ("max", [-3, -1], [-1]),  # Jayway starts from the smallest positive double.
    ("last", [5], [5]),  # Jayway throws on a single element.
]


def test_functions():
    cases = list(product(FUNCTIONS, ARGUMENTS))
    answers = ask_both([(f"$.a.{name}()", holding(a=argument)) for name, argument in cases])
    differences = [
        (name, argument, ours)
        for (name, argument), (ours, theirs) in zip(cases, answers, strict=True)
        # With nothing to work on Sluice selects nothing, where Jayway throws or gives null.
        if ours != ([] if theirs in ("failed", [None]) else theirs)
    ]
    assert differences == FUNCTION_DIFFERENCES


ORDER = {
    "id": "o-1",
    "trace-id": "t",
    "status": "FAILED",
    "tags": ["gift", "late"],
    "items": [{"sku": "a", "qty": 1, "n": [1, 2]}, {"sku": "b", "qty": 6, "n": [5]}],
}
AGREED = [
    *["id", "items[0].sku", "$.id ", "$.1", "@.id", "$.trace-id", "$.['id']", "$.absent", "$..sku"],
    *["$.items[*].sku", "$.items[-1].sku", "$.items[0,1].qty", "$.tags[1:]", "$.items[*].length()"],
    *[f"$..qty.{name}()" for name in ("sum", "min", "max", "avg", "stddev")],
    *["$.items[*].n.sum()", "$..tags.length()", "$..[?(@.qty > 5)].sku"],
    *["$.items[?(@.qty > 5)].sku", "$.items[?(@.sku in $.tags)]", "$.tags[?(@ == 'late')]"],
    *[
        f"$[?({test})].id"
        for test in (
            *["@.status=='FAILED'", "@.sku", "!@.sku", "!(@.status == 'PAID')", "'gift' IN @.tags"],
            *["@.id == 'x' || @.tags size 2 && @.id", "@.items[*].sku contains 'b'"],
            *["@.items[?(@.qty > 5)] empty false", "@.items[?(@.qty > 6)] empty true"],
            *["@.absent[*] empty true", "@.items[*].qty subsetof [1,6]", "@.items.length() > 1"],
            *["@.items[0].n.sum() == 3", "@.tags.first() == 'gift'", "@.tags.last() == 'gift'"],
        )
    ],
]
DIFFERENT = [
    # RFC: a test for existence needs a node.
    ("$[?(@.items[?(@.qty > 6)])].id", [], ["o-1"]),
    # RFC: several names are several nodes, and slices have steps and negative ends.
    ("$['id','status']", ["o-1", "FAILED"], [{"id": "o-1", "status": "FAILED"}]),
    ("$.tags[0:2:2]", ["gift"], ["gift", "late"]),
    ("$.tags[0:-1]", ["gift"], []),
    # A function works on what a wildcard gathers, and on each array that a descent finds.
    ("$.items[*].qty.sum()", [7], "failed"),
    ("$.items[*].sku.first()", ["a"], "failed"),
    ("$..n.sum()", [3, 5], "failed"),
    ("$..n.length()", [2, 1], [3]),
    ("$[?(@.keys() contains 'id')].id", ["o-1"], "failed"),
    # What could only mislead is refused.
    ("$[?(@.tags[*] == 'gift')].id", "refused", []),
    ("$[?(!@.id == 'o-1')].id", "refused", ["o-1"]),
    ("$[?(@.id in 'o-1')].id", "refused", []),
    ("$.items.first().sku", "refused", []),
    # Operators that Sluice does not take.
    ("$[?(@.id =~ /o.*/)].id", "refused", ["o-1"]),
    ("$[?(@.id === 'o-1')].id", "refused", ["o-1"]),
]


@pytest.fixture(scope="module")
def on_order():
    paths = AGREED + [path for path, _, _ in DIFFERENT]
    return dict(zip(paths, ask_both([(path, ORDER) for path in paths]), strict=True))


@pytest.mark.parametrize("path", AGREED)
def test_paths_that_agree(on_order, path):
    ours, theirs = on_order[path]
    assert isinstance(ours, list)
    assert ours == theirs


@pytest.mark.parametrize(("path", "ours", "theirs"), DIFFERENT)
def test_paths_that_differ(on_order, path, ours, theirs):
    assert on_order[path] == (ours, theirs)
