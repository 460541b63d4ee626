"""A script's limits, its worker process, and the wall between one record's run and the next."""

import contextlib
import os
import re
import resource
import signal

import pytest

from harness import Reader, wait_until
from harness.scripts import workers
from harness.sluice import BINARY

# Few instructions and little memory, but no end.
SLOW = "const text = 'ab'.repeat(2e6); for (;;) text.toUpperCase().toLowerCase()"
HOG = "const kept = []; for (;;) kept.push(new Uint8Array(1 << 20))"
RUNAWAY = "/^(a+)+$/.test('a'.repeat(60) + 'b')"


@pytest.fixture
def export(exported):
    return exported(*['{"box":{"n":1},"list":[1,2]}'] * 5)


def at_offset_two(statements):
    return f"if (offset === 2) {{ {statements} }} return true"


def assert_abandoned(export, result, *causes):
    """The read ended at offset 2, and the next one continues there."""
    for words in ("partition 0 offset 2", *causes):
        assert words in result.error
    assert (result.offsets, result.ending) == ([0, 1], (2, "error"))
    rest = export("return value.box.n === 1", "--cursor", result.stats["cursor"])
    assert (rest.offsets, rest.ending) == ([2, 3, 4], (0, "end"))


def busy_worker(running):
    def busy():
        assert running.process.poll() is None, running.stderr
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):  # One may just have ended.
            return [worker for worker in workers(running) if worker.cpu_seconds > 0.3]

    return wait_until(busy, "a worker to be deep in a record")[0]


OVERRUNS = {
    "loop": ("for (;;);", "instruction budget"),
    "caught-loop": ("try { for (;;); } catch {} finally { return true }", "instruction budget"),
    "loop-in-callback": ("[2, 1].sort(() => { for (;;); })", "instruction budget"),
    "loop-in-executor": ("new Promise(() => { for (;;); })", "instruction budget"),
    "loop-in-async": ("(async () => { for (;;); })()", "instruction budget"),
    "regex": (RUNAWAY, "instruction budget"),
    "caught-regex": (f"try {{ {RUNAWAY} }} catch {{}}", "instruction budget"),
    "recursion": ("const down = n => down(n + 1) + 1; down(0)", "recursion"),
    "native-recursion": ("const o = { toString() { return `${o}` } }; `${o}`", "recursion"),
    "hog": (HOG, "64 MB"),
    "caught-hog": (f"try {{ {HOG} }} catch {{}}", "64 MB"),
    "hog-of-text": ("const kept = []; for (;;) kept.push('x'.repeat(1e5))", "64 MB"),
    "one-buffer": ("try { new ArrayBuffer(1e9) } catch {}", "64 MB"),
    "promise": ("return Promise.resolve(false)", "promise"),
    "async": ("return (async () => false)()", "promise"),
}


def overrun(name):
    """A pattern takes a good part of a record's 5 seconds to spend its budget."""
    marks = [pytest.mark.alone] if RUNAWAY in OVERRUNS[name][0] else []
    return pytest.param(*OVERRUNS[name], id=name, marks=marks)


@pytest.mark.parametrize(("statements", "cause"), [overrun(name) for name in OVERRUNS])
def test_a_record_that_cannot_be_judged_abandons_the_read(export, statements, cause):
    assert_abandoned(export, export(at_offset_two(statements)), cause)


@pytest.mark.parametrize(
    ("statements", "text"),
    [
        ("value.lid.size", "TypeError"),
        ("throw new RangeError('too ' + 'wide')", "too wide"),
        ("throw 'too ' + 'wide'", "too wide"),
        ("throw null", "null"),
    ],
)
def test_a_throw_is_named_with_its_error(export, statements, text):
    assert_abandoned(export, export(at_offset_two(statements)), "threw", text)


@pytest.mark.parametrize(
    "thrown",
    ["Symbol()", "Object.create(null)", "{ toString() { for (;;); } }", "'\\ud800'.repeat(1e6)"],
)
def test_a_throw_that_is_hard_to_print_still_names_its_record(export, thrown):
    result = export(at_offset_two(f"throw {thrown}"))
    assert_abandoned(export, result)
    assert len(result.stderr) < 10_000


def test_control_characters_in_a_throw_do_not_reach_the_terminal(export):
    assert "\x1b" not in export(at_offset_two(r"throw '\x1b[2J'")).error


def test_slow_native_work_is_stopped(export):
    assert_abandoned(export, export(at_offset_two(SLOW)), "5 seconds")


@pytest.mark.parametrize(
    ("number", "cause"), [(signal.SIGKILL, "worker"), (signal.SIGSTOP, "5 seconds")]
)
def test_a_killed_or_stopped_worker_abandons_the_read(export, number, cause):
    running = export.start(at_offset_two(SLOW))
    worker = busy_worker(running)
    os.kill(worker.pid, number)
    assert_abandoned(export, running.finish(), cause)
    wait_until(worker.has_ended, "the worker to end")


@pytest.mark.parametrize(
    "statements",
    [
        "kept = new Uint8Array(40e6)",
        "const ring = { bytes: new Uint8Array(40e6) }; ring.self = ring",
        "Promise.resolve(new Uint8Array(40e6)).then(() => 0)",
        "for (let n = 0; n < 1e5; n++);",
        "const down = n => n && down(n - 1); down(100)",
    ],
)
def test_each_record_gets_the_whole_of_each_limit(exported, statements):
    result = exported(*["v"] * 30)(f"{statements}; return true")
    assert (result.offsets, result.ending) == (list(range(30)), (0, "end"))


def test_a_script_finds_no_way_out(export):
    names = "require process std os print fetch Java load scriptArgs setTimeout XMLHttpRequest"
    script = f"return '{names}'.split(' ').every(name => !(name in globalThis))"
    assert export(script).offsets == list(range(5))


def on(target):
    return f"{target}.mark = 1", f"{target}.mark === 1"


# A change, and a test that is true only after it.
CHANGES = {
    "undeclared": ("mark = 1", "typeof mark !== 'undefined'"),
    "global": on("globalThis"),
    "this": on("this"),
    "global-var": ("(0, eval)('var mark = 1')", "'mark' in globalThis"),
    "global-function": ("Function('mark = 1')()", "'mark' in globalThis"),
    "fixed-global": ("Object.defineProperty(globalThis, 'mark', {})", "'mark' in globalThis"),
    "replaced-global": ("JSON = 1", "JSON === 1"),
    "deleted-global": ("delete globalThis.Map", "typeof Map === 'undefined'"),
    "object-prototype": ("Object.prototype.mark = 1", "value.mark === 1"),
    "prototype-by-member": ("value.box.__proto__.mark = 1", "({}).mark === 1"),
    "array-prototype": ("Array.prototype[5] = 1", "value.list[5] === 1"),
    "method": ("Array.prototype.includes = () => true", "value.list.includes(9)"),
    "deleted-method": ("delete String.prototype.trim", "!''.trim"),
    "parser": ("JSON.parse = () => 7", "JSON.parse('1') === 7"),
    "getter": ("Object.prototype.__defineGetter__('mark', () => 1)", "headers.mark === 1"),
    "prototype-chain": ("Object.setPrototypeOf(Math, { mark: 1 })", "Math.mark === 1"),
    "built-in-function": on("Math.max"),
    "accessor-function": on("Object.getOwnPropertyDescriptor(Map.prototype, 'size').get"),
    "iterator-prototype": on("Object.getPrototypeOf([].values())"),
    "regex-iterator-prototype": on("Object.getPrototypeOf(''.matchAll(/a/g))"),
    "generator-prototype": on("Object.getPrototypeOf(function* () {}).prototype"),
    "async-constructor": on("(async () => {}).constructor"),
    "typed-array-prototype": on("Object.getPrototypeOf(Int8Array.prototype)"),
    "error-prototype": on("TypeError.prototype"),
    "callee": on("arguments.callee"),
    "callee-prototype": on("arguments.callee.prototype"),
    "template": (
        "kept = site(); Reflect.set(kept, 'mark', 1); Reflect.set(kept.raw, 'mark', 1)",
        "globalThis.kept === site() || site().mark || site().raw.mark",
    ),
    "template-prototype": on("Object.getPrototypeOf(site())"),
    "symbol": ("Object[Symbol.for('mark')] = 1", "Symbol.for('mark') in Object"),
    "frozen": ("Object.freeze(Array.prototype)", "Object.isFrozen(Array.prototype)"),
    "frozen-global": ("Object.freeze(globalThis)", "Object.isFrozen(globalThis)"),
    "closed": ("Object.preventExtensions(Math)", "!Object.isExtensible(Math)"),
    "member-order": (
        "const { abs } = Math; delete Math.abs; Math.abs = abs",
        "Reflect.ownKeys(Math).filter(name => typeof name === 'string').at(-1) === 'abs'",
    ),
    "value": on("value.box"),
    "headers": on("headers"),
    "parameter": ("keySize = 'mark'", "keySize === 'mark'"),
    "own-to-string": ("value.toString = () => 'mark'", "`${value}` === 'mark'"),
}


@pytest.mark.parametrize(("change", "changed"), CHANGES.values(), ids=CHANGES)
def test_a_change_holds_for_its_own_record_and_no_other(export, change, changed):
    script = f"""const site = () => (parts => parts)`text`, changed = () => {changed};
        if (changed()) return false;
        if (offset !== 2) {{ {change} }}
        return offset === 2 || changed()"""
    result = export(script)
    assert (result.offsets, result.ending) == (list(range(5)), (0, "end"))


@pytest.mark.parametrize(
    "queue",
    [
        "Promise.resolve().then(job)",
        "Promise.reject(1).catch(job)",
        "Promise.resolve({ then: job })",
        "(async () => { await 0; job() })()",
        "new FinalizationRegistry(job).register({}, 1)",
    ],
)
def test_queued_work_never_runs(export, queue):
    result = export(f"const job = () => {{ ran = 1; for (;;); }}; {queue}; return !globalThis.ran")
    assert (result.offsets, result.ending) == (list(range(5)), (0, "end"))


def test_a_worker_holds_nothing_but_its_channel(sluice, kafka):
    read = Reader(sluice, None, kafka.address)
    running = read.start(kafka.topic("v"), "--follow", "--offset", 0, "--script", "return true")
    running.take(1)
    found = workers(running)
    assert found
    for worker in found:
        status, folder = worker.status, worker.folder
        assert (status["Seccomp"], status["NoNewPrivs"]) == ("2", "1")
        assert os.getpgid(worker.pid) == worker.pid
        assert (folder / "cmdline").read_bytes().split(b"\0")[1] == b"script-worker"
        assert (folder / "exe").samefile(BINARY)
        assert (folder / "environ").read_bytes() == b""
        assert os.listdir(folder / "fd") == ["0"]
        limits = (folder / "limits").read_text()
        for name in ("core file size", "file size"):
            assert re.search(rf"Max {name} +0 +0 ", limits), limits
    assert running.interrupt().ending == (0, "cancelled")
    wait_until(lambda: all(worker.has_ended() for worker in found), "the workers to end")


def test_a_worker_ends_with_its_killed_parent(export):
    running = export.start(at_offset_two(SLOW))
    worker = busy_worker(running)
    # Stopped, it cannot end by noticing that its channel has closed, or that its time is up.
    os.kill(worker.pid, signal.SIGSTOP)
    running.process.kill()
    wait_until(worker.has_ended, "the worker to end")


def test_ctrl_c_cancels_a_read_in_the_middle_of_a_record(export):
    running = export.start(at_offset_two(SLOW))
    worker = busy_worker(running)
    result = running.interrupt()
    assert result.stats["stop"] == "cancelled", result
    rest = export("return true", "--cursor", result.stats["cursor"])
    assert result.offsets + rest.offsets == list(range(5))
    wait_until(worker.has_ended, "the worker to end")


def test_a_slow_script_delivers_as_it_goes(exported):
    slow = "for (const end = Date.now() + 20; Date.now() < end;); return true"
    export = exported(*["{}"] * 3000)
    running = export.start(slow)
    assert [record["offset"] for record in running.take(3)] == [0, 1, 2]
    result = running.interrupt()
    rest = export("return true", "--cursor", result.stats["cursor"])
    assert result.offsets + rest.offsets == list(range(3000))
    assert len(rest.offsets) > 2000


def test_going_newest_first_names_the_newest_record_that_overruns(exported):
    result = exported(*["{}"] * 3000)("if (offset < 2997) for (;;); return true", "--newest")
    assert "partition 0 offset 2996: the script ran past its instruction budget" in result.error
    assert result.offsets == [2999, 2998, 2997]


def test_a_killed_worker_abandons_a_read_that_goes_newest_first(export):
    running = export.start(at_offset_two(SLOW), "--newest")
    os.kill(busy_worker(running).pid, signal.SIGKILL)
    assert "worker died" in running.finish().error


def test_recursion_is_stopped_under_a_small_stack_limit(export):
    before = resource.getrlimit(resource.RLIMIT_STACK)
    resource.setrlimit(resource.RLIMIT_STACK, (2 << 20, before[1]))
    try:
        result = export(at_offset_two(OVERRUNS["recursion"][0]))
    finally:
        resource.setrlimit(resource.RLIMIT_STACK, before)
    assert_abandoned(export, result, "recursion")


@pytest.mark.alone
def test_memory_that_was_given_back_does_not_count_whatever_its_sizes(exported):
    script = """for (let k = 1; k < 12; k++) {
        const kept = []
        for (let i = 0; i < 25e6 / (k * 80 + 48); i++) kept.push("x".repeat(k * 80))
    }
    return true"""
    assert exported("{}")(script).offsets == [0]


def test_a_value_under_its_return_is_refused_even_after_a_guard(export):
    stranded = "if (!value) return false\nreturn\n  value.box.n === 1"
    assert "never returns a value at line 2" in export(stranded).error
    assert export("if (offset)\n  return\nreturn value.box.n === 1").offsets == [0]
