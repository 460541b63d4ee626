"""What the command line says to another program's flags and to slips. None needs a broker."""

import shlex
import subprocess

import pytest

SLIPS = {
    "-b broker -C -t canary": "-C: that is the command sluice read",
    "-L -b broker": "sluice topics",
    "-P -t canary": "sluice produce",
    "-b broker": "a command comes first",
    "-b broker read t": "-b: put it after the command",
    "read -t canary": "-t: give the topic as an argument",
    "read t -o -10 -e -q": "--recent N or --follow; --output chooses the form; -e: leave it out",
    "read t -Kcanary": "-K: print keys with -f",
    "read t -G canary": "--group GROUP",
    "read t -J": "--output json",
    "read t -r canary": "use --registry",
    "read t -n 10": "--limit N for the first N matches, or --recent N",
    "produce t -l canary": "-l: give the file as an argument",
    "topics -o json": "use --output",
    "read t --bootstrap-server canary": "use --brokers",
    "read t --group-by canary": "--group-by: use --by",
    "read t --wehre=canary": "--wehre: did you mean --where?",
    "read t --isol canary": "did you mean --isolation?",
    "read t -limit 5": "did you mean --limit?",
    "read t --zzz --canary": "unknown flag --zzz (see --help)",
    "raed t --limit 5": "did you mean sluice read?",
    "consume t": "did you mean sluice read?",
    "user ad canary": "did you mean sluice user add?",
    "canary": "unknown command (see --help)",
    "help feilds": "did you mean sluice fields?",
    "read t --offset -5": "--recent N reads the newest",
    "read t -f json": "use --output json",
    "read t -f": "use --follow",
    "read t -f --recent 10": "use --follow",
    "read t --where $.canary = canary": "put single quotes around a whole condition",
    "read t --where $.canary": "put single quotes around a whole condition",
    "read t --stats sum:$.canary": "did you mean --stat",
    "read t --by key $.canary": "repeat --by",
    "read t --by key --count": "--count does not go with --by",
    "read t --by key --output value": "--output table, json or csv",
    "read t --by key --select key": "a summary has no records",
    "read t --select key --count": "only one of --count and --select",
    "read t --select key --output export": "--select goes with",
    "read t --select canary": "--select 1: ",
    "read t --select $.canary,$.b": "repeating the flag",
    "read t --select key,offset": "repeating the flag",
    "read t --stat sum:$.canary,avg:$.b": "repeating the flag",
    "read t --by canary": "has $. before it",
    "read t --from 1767223000": "--from: a number of ten digits looks like epoch seconds",
    "read t --to 1767223000": "add 000 to give milliseconds",
    "fields t --all --recent 5": "--all takes no sample",
    "fields t --follow": "unknown flag --follow",
}


@pytest.mark.parametrize("line", SLIPS)
def test_a_slip_is_answered_and_no_value_is_repeated(sluice, line):
    result = sluice.run(*shlex.split(line))
    assert SLIPS[line] in result.error
    assert "canary" not in result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize("command", ["", "read", "fields", "user", "user add"])
def test_help_is_a_command(sluice, command):
    result = sluice.run("help", *command.split())
    assert result.status == 0
    assert f"sluice {command}" in result.stdout
    assert result.stdout == sluice.run(*command.split(), "--help").stdout


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("fi", "fields"),
        ("fields t --al", "--all"),
        ("read t --sel", "--select"),
        ("read t --lat", "--latest --lateness"),
        ("help re", "read"),
        ("help user a", "add"),
    ],
)
def test_completions_know_the_commands(sluice, line, offered):
    script = sluice.run("completions", "bash").stdout
    script += """COMP_WORDS=(sluice "$@"); COMP_CWORD=$#
        _sluice sluice "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
    shown = subprocess.check_output(["bash", "-ec", script, "bash", *line.split()], text=True)
    assert shown == offered + "\n"
