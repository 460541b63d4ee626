"""Scripts give what Node.js gives, although Sluice builds only the members that it sees them read.

Many of the bodies reach a member in a way that a scan of their text could overlook.
"""

import json
import random
import subprocess
import zlib
from pathlib import Path

import pytest

from harness import Record
from harness.scripts import export_lines

NAMES = ["a", "b", "c", "items", "length", "é", "aé", "a$", "a.b", "", "0", "2", "10", "-1", "01"]
NAMES += ["__proto__", "constructor", "toString", "value", r"\u0061", r"\u00e9", r"a\u0000"]
SCALARS = ["null", "true", "false", "0", "-0", "-0.0", "1", "2.50", "1E2", "0.1", "4294967296"]
SCALARS += ["9007199254740993", "-9223372036854775809", "1.7976931348623157e308", "5e-324"]
SCALARS += ['""', '"b"', '"oak"', '"é📦"', r'"\ud83d\udce6\n\/\u0000"', '"5"', '"[1]"']

CHOSEN = [
    '{"a":{"b":{"c":1,"d":2},"c":[3],"é":4},"b":"a","c":5,"items":[{"a":1,"b":2},{"b":3}]}',
    '{"a":{"b":1,"c":2},"b":0,"a":{"c":3},"\\u0062":7,"é":1,"aé":2,"a$":3,"a1":4,"a.b":5}',
    '{"10":1,"b":2,"2":3,"4294967295":4,"a":[1,[2],{"b":3}],"-1":5,"0":{"a":6},"items":"oak📦"}',
    '{"__proto__":{"a":{"b":1}},"items":{"length":2,"0":"x","1":"y"},"length":{"b":1}}',
    '{"a":{"__proto__":null,"length":{"b":2},"toString":1},"hasOwnProperty":1,"toJSON":2}',
    '{"a":"\\ud800","b":"\\udc00\\ud800x","\\ud800":1,"items":["\\udfff"]}',
    '{"a":-0,"b":1e999,"c":-1e-999,"items":[123456789012345678901234567890,2147483648,-0e0]}',
    '{"a":null,"b":{},"c":[],"items":[]}',
    ' [ {"a":1} , [2,3] , "x" ]\r\n',
    '{"a":{"b":1},"z":tru}',
    '{"a":{"b":1},"z":01}',
    '{"a":{"b":1},"z":"\\x"}',
    '{"a":{"b":1},"z":"\t"}',
    '{"a":{"b":1}} {}',
    '\ufeff{"a":1}',
    "{}",
    "plain é text",
    '"quoted"',
    "12",
    "",
    None,
]

# One body a line. ⏎ stands for a line break. A line without `return` is an expression.
# None spreads a string into an object: QuickJS copies nothing from one, and Node its characters.
BODIES = r"""
value
key
headers
[keyText, valueText, keySize, valueSize, offset, partition, timestamp]
value.items.length > 1 && !value.paid
[value.a.b, key?.a, headers.a]
[value.a.b.c, value.a.c]
[value.a.b, value.a]
[value.a, value.a.b, value.a === value.a]
[value.length, value.a?.length, value.items?.length]
[value.length.b, value.a?.length?.b]
[value.items.length, value.items[0]]
value.items.length.toFixed(1)
[Object.is(value.a, -0), 1 / value.c, String(value.b), value.items?.map?.(String)]
value === valueText || { ...value }
[...value.items]
[typeof value.a === "string" || { ...value.a }, value.b]
Object.entries(value)
[Object.keys(value.a), value.a.b]
Reflect.ownKeys(headers)
const names = []; for (const name in value) names.push(name); return [names, value.a]
const names = []; for (const name in value.a) names.push(name); return names
for (var name in value && value) return name
["a" in value, "toString" in value, "0" in value, "length" in value]
"a" in value && value.b
"b" in value.a && value.a.c
"\x61" in value && value.b
"x" + "a" in value
"a" + "" in value && value.b
"a" + "1" in value
value.b in value
`a` in value
"a.b" in value && value.c
"a" in headers && headers.b
value && value.a && value.a.b
[value && value.a, value.b && value]
value.a && value.a.b || value.a
(value || {}).b
(value.a ?? value).c
(value.a && value.a).c
value ? value.a : value
(value.b ? value.a : value).c
[!value, typeof value, typeof value.a, value === null, value.a !== undefined]
[value == "[object Object]", value.a == "1,2,[object Object]", value.items == ""]
[value + "", value.a + ""]
[`${value.a}`, `${`${value.b}`}`, `value.c ${{ x: value.c }.x}`]
[value instanceof Array, Array.isArray(value.a), value.a?.b]
JSON.stringify(value.a, null, 1)
value.a.b = 7; return value.a
value.z = 1; value.b++; return [value.z, value.b, Object.keys(value)]
value.items.length = 1; return [value.items.length, value.items[0]]
value.items.length--; return value.items.length
value.items.length = -1; return value.items.length
[value.items.length] = [1.5]; return value.items.length
value.items.push(1); return value.items.length
value.a = value.b; return value.a.length
value.a ||= key; return value.a.b
value.a.__proto__ = value; return value.a.items
value.__proto__ = value.a; return [value.b, value.é]
value = value.a; return value.b
key = value; return key.c
return [delete value.a, value.a, "a" in value, delete value.items.length]
Object.getOwnPropertyDescriptors(value)
[Object.getOwnPropertyDescriptor(value.items, "length"), Object.isExtensible(value)]
[value.__proto__, value.__proto__.a, value.a?.__proto__]
[Object.getPrototypeOf(value) === Object.prototype, headers.__proto__]
[value.constructor.name, value.a.constructor.name, typeof value.toString]
[value?.a?.b?.c, value?.["b"], value.items?.[0]?.a]
[value["a"]["b"], value['c'], value[0], value[10]]
[value[value.b], value["a" + "1"], value["a.b"], value[""]]
[value["\u0061"], value["\ud800"], value["a\0"]]
[value.hasOwnProperty("c"), value.a.hasOwnProperty("c")]
value.valueOf().c
(value.valueOf)().c
((value.a.valueOf))().c
(value?.a.valueOf)?.().c
value.a.valueOf?.().c
value.a.valueOf /* call */ ().c
value.a.valueOf // call⏎().c
value.a.valueOf`tag`.c
(value.a.valueOf)`tag`.c
value["valueOf"]().c
(value.a["valueOf"])().c
value.items.map(item => item.b)
value.a.f = function () { return this.c }; return (value.a.f)()
value.toString = function () { return this.c }; return value + ""
value.a.valueOf = function () { return this.c }; return value.a > 2
const { a, ...rest } = value; return [a, rest]
const same = value; return [value.a, same.c]
({ value }).value.c
({ value: 1, a: { value: value.b } }).a.value
[1].map(value => value.toFixed()).concat(value.c)
[...value.a.c, ...[value][0].items]
value⏎.a⏎.b
value . a /* . c */ . b
value/**/.c
value // .a⏎.c
value.a //⏎["c"]
value.a<!-- .c⏎.b
const a = value.a⏎--> .c⏎.b; return a
["//", value.c, '/*', value.b, "*/"]
["\"", value.c, '\\', value.b, '"']
[/"/.test(valueText), value.c, /"/.source]
[/[/'`]/.source, value.c, /\/*'/.source, value.b]
[4 / value.c / 2, keySize++ / value.a.b / 1]
if (offset + 1) /'/.test(""); return value.c // '
v\u0061lue.c
\u{76}alue.c
[value["é"], value["<FFFD>"], value["2"], value["0"]?.a, value.items?.["0"]?.a]
[value.a["1"], value.a["01"], value.a["length"], value.a["2"]?.b]
value.items.length = 9; return [value.items["0"], value.items.length]
value.items["7"] = 1; return value.items.length
Array.prototype[0] = 9; return [value.items.length, value.items["0"]]
[value.\u0061, value.a\u0031]
[value.é, value.aé, value.a$, value.a1, value.a?.é]
const évalue = { a: 1 }, valueé = 2, $value = 3; return [évalue.a, valueé, $value, value.c]
value<NBSP>.a<NBSP>.c
value.a.valueOf<NBSP>().c
value // .a<LS>.c
value.a?.5:value.c
[...arguments].map(each => JSON.stringify(each)).sort()
[...\u0061rguments].map(each => JSON.stringify(each)).sort()
eval("val" + "ue")
[value.a, (eval)("val" + "ue.c"), eval("head" + "ers")]
\u0065val("k" + "ey")
with (value) return [a, c]
with (value.a) return c
with ({ value: key }) return value.a
Object.defineProperty(Object.prototype, "all", { get() { return this } }); return value.all.c
({}).__proto__.__defineGetter__("all", function () { return this }); return value.a.all.c
[]["__pro" + "to__"]["__defineGet" + "ter__"]("z", function () { return this[0] }); return value.a.z
Object.prototype.__defineSetter__("z", function () { all = this }); value.z = 1; return all
Object.prototype.__defineGetter__("length", function () { return this.c }); return value.a.length
Object.prototype.__defineSetter__("c", () => {}); return [value.c, headers.c]
Object.prototype.c = 9; return [value.c, value.a.c, value.items?.c]
Object.prototype.valueOf = function () { return this.c }; return [value > 2, value.a > 2]
Array.prototype.__proto__ = new Proxy({}, { get: (_, n, o) => Object.keys(o) }); return value.a.z
value instanceof { [Symbol.hasInstance]: all => all.c }
JSON.parse = () => 1; Object.defineProperty = null; return value.a
try { throw value } catch (all) { return all.c }
function* each() { yield value } return each().next().value.c
switch (value.a) { case value.a: return value.c }
class Box { all = value; static c = value.c } return [new Box().all.b, Box.c]
[headers.a, headers["trace-id"], headers.length, headers.toString === Object.prototype.toString]
headers.hasOwnProperty("b") && headers.a
[key.a.b, key.length]
""".strip().split("\n")
STAND_INS = {"⏎": "\n", "<NBSP>": "\u00a0", "<LS>": "\u2028", "<FFFD>": "\ufffd"}

# Sets `text` to the body's result, or to the name of what it threw. It mentions no part of the
# record, so that the body alone decides what gets built.
DESCRIBE = """const stringify = JSON.stringify; let text;
try { text = stringify([(() => { %s
})()], (_, x) => x === undefined ? 'undefined' : typeof x === 'number' ? [x, 1 / x].join() : x) }
catch (error) { text = error.name }
"""
ADLER32 = """let low = 1, high = 0;
for (let n = 0; n < text.length; n++) {
  const unit = text.charCodeAt(n);
  low = (low + unit %% 256) %% 65521; high = (high + low) %% 65521;
  low = (low + (unit >> 8)) %% 65521; high = (high + low) %% 65521;
}
return high * 65536 + low === %s[offset]"""


def describing(line):
    for stand_in, character in STAND_INS.items():
        line = line.replace(stand_in, character)
    return DESCRIBE % (line if "return" in line else f"return {line}")


def generated(rng, depth):
    """JSON text. Names repeat, and favour those that the bodies read."""
    kind = rng.random() if depth else 0.9
    if kind < 0.15 * depth or depth > 3:
        return rng.choice(SCALARS)
    if kind < 0.15 * depth + 0.2:
        return "[" + ",".join(generated(rng, depth + 1) for _ in range(rng.randrange(4))) + "]"
    names = rng.choices(NAMES[:4], k=3) + rng.choices(NAMES, k=rng.randrange(4))
    rng.shuffle(names)
    return "{" + ",".join(f'"{name}":{generated(rng, depth + 1)}' for name in names) + "}"


def make_records():
    rng = random.Random(1)
    values = CHOSEN + [generated(rng, 0) for _ in range(14)]
    names = ["a", "b", "c", "trace-id", "__proto__", "2", "é", ""]
    for value, key in zip(values, rng.sample(values, len(values)), strict=True):
        chosen = rng.choices(names, k=rng.randrange(6))
        headers = [(name, rng.choice([None, "", "é", "{}"])) for name in chosen]
        yield Record(value, key, headers=headers)


RECORDS = list(make_records())


@pytest.fixture(scope="module")
def by_node():
    """{line: the description of its result for each record}."""
    bodies = [describing(line) + "return text" for line in BODIES]
    output = subprocess.check_output(
        ["node", Path(__file__).parent / "harness" / "run_in_node.js"],
        input=json.dumps({"bodies": bodies, "records": list(export_lines(*RECORDS))}).encode(),
    )
    return dict(zip(BODIES, json.loads(output), strict=True))


@pytest.mark.parametrize("line", BODIES)
def test_a_body_gives_what_node_gives(exported, by_node, line):
    expected = by_node[line]
    assert len(set(expected)) > 1, "the body does not tell the records apart"
    # A script answers only yes or no, so it is asked whether its result has Node's checksum.
    sums = [zlib.adler32(text.encode("utf-16-le")) for text in expected]
    result = exported(*RECORDS)(describing(line) + ADLER32 % sums)
    assert result.stats["stop"] == "end", result
    differing = sorted(set(range(len(RECORDS))) - set(result.offsets))
    assert [(RECORDS[n], expected[n]) for n in differing] == []
