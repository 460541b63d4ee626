"""The JSON Schema validator against Python's, on random schemas and values in every draft."""

import json
import random
import subprocess

import jsonschema
import pytest

from localkafka import ROOT

VALIDATORS = {
    4: jsonschema.Draft4Validator,
    6: jsonschema.Draft6Validator,
    7: jsonschema.Draft7Validator,
    2019: jsonschema.Draft201909Validator,
    2020: jsonschema.Draft202012Validator,
}
NAMES = ["a", "b", "ab", "é"]
TYPES = ["null", "boolean", "string", "integer", "number", "array", "object"]
# Python has true equal 1 inside containers, so 0 and 1 are left out.
NUMBERS = [-2, 2, 2.0, 2.5, 3, 6, 10**20]
PATTERNS = ["^a", "b$", "^.$", "[^a]"]


def some(rng, choices):
    return rng.sample(choices, rng.randint(1, 3))


def value(rng, depth=2):
    kind = rng.randrange(5 if depth else 2)
    if kind == 0:
        return rng.choice(NUMBERS)
    if kind == 1:
        return rng.choice([None, True, False, "", *NAMES])
    if kind == 2:
        return [value(rng, depth - 1) for _ in range(rng.randrange(4))]
    return {name: value(rng, depth - 1) for name in rng.sample(NAMES, rng.randrange(4))}


def schema(rng, draft, depth, below=False):
    """`below` says that the schema is for a part of the root's value, so that it may recurse."""
    if draft > 4 and rng.random() < 0.1:
        return rng.random() < 0.6

    def same():
        return schema(rng, draft, depth - 1, below)

    def part():
        return schema(rng, draft, depth - 1, True)

    def several(make):
        return [make() for _ in range(rng.randint(1, 3))]

    makers = {
        "type": lambda: some(rng, TYPES),
        "enum": lambda: [value(rng, 1), "x"],
        "multipleOf": lambda: rng.choice([2, 3, 0.5]),
        "pattern": lambda: rng.choice(PATTERNS),
        "uniqueItems": lambda: True,
        "required": lambda: some(rng, NAMES),
    }
    counts = ["minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"]
    counts += ["minContains", "maxContains"]
    makers |= dict.fromkeys(counts, lambda: rng.randrange(3))
    bounds = ["minimum", "maximum"] + ["exclusiveMinimum", "exclusiveMaximum"] * (draft > 4)
    makers |= dict.fromkeys(bounds, lambda: rng.choice(NUMBERS))
    makers["const"] = lambda: value(rng, 1)
    makers["dependentRequired"] = lambda: {rng.choice(NAMES): some(rng, NAMES)}
    if below:
        makers["$ref"] = lambda: "#"
    inner = dict.fromkeys(["allOf", "anyOf", "oneOf"], lambda: several(same))
    inner |= dict.fromkeys(["not", "if", "then", "else"], same)
    inner |= dict.fromkeys(["contains", "propertyNames", "additionalProperties"], part)
    inner |= {
        "properties": lambda: {name: part() for name in some(rng, NAMES)},
        "patternProperties": lambda: {rng.choice(PATTERNS): part()},
        "dependencies": lambda: {"a": same(), "b": some(rng, NAMES)},
        "dependentSchemas": lambda: {rng.choice(NAMES): same()},
        "prefixItems": lambda: several(part),
        "items": lambda: several(part) if draft < 2020 and rng.random() < 0.5 else part(),
    }
    # For 2019-09, Python's validator strays from the draft in what counts as evaluated.
    if draft != 2019:
        inner |= dict.fromkeys(["unevaluatedItems", "unevaluatedProperties"], part)

    made = {name: makers[name]() for name in rng.sample(list(makers), rng.randrange(3))}
    if depth:
        made |= {name: inner[name]() for name in rng.sample(list(inner), rng.randrange(5))}
    if isinstance(made.get("items"), list):
        made["additionalItems"] = part()
    if draft == 4 and "minimum" in made:
        made["exclusiveMinimum"] = rng.random() < 0.5
    # Python's validator takes the length of a boolean here.
    if isinstance(made.get("items"), bool):
        del made["items"]
    return made


@pytest.mark.parametrize("draft", VALIDATORS)
def test_judges_values_as_python_does(draft):
    rng = random.Random(draft)
    validator = VALIDATORS[draft]
    cases = []
    while len(cases) < 500:
        if isinstance(root := schema(rng, draft, 2), dict):
            root["$schema"] = validator.META_SCHEMA["$schema"]
            cases.append([root, *(value(rng) for _ in range(12))])
    answers = subprocess.run(
        [ROOT / "build/bin/driver_jsonschema_judge"],
        input="".join(json.dumps(case) + "\n" for case in cases),
        capture_output=True,
        text=True,
        check=True,
    ).stdout.splitlines()
    for (root, *values), answer in zip(cases, answers, strict=True):
        peer = validator(root)
        assert answer == "".join(str(int(peer.is_valid(one))) for one in values), (root, values)
    assert 0.2 < "".join(answers).count("1") / len("".join(answers)) < 0.8
