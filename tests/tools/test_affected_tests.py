"""Which tests `./dev test --quick` chooses."""

from affected_tests import END_TO_END, affected
from localkafka import ROOT


def test_the_table_names_only_what_exists():
    named = [f"tests/e2e/test_{name}.py" for names in END_TO_END.values() for name in names]
    assert [path for path in [*END_TO_END, *named] if not (ROOT / path).exists()] == []


def test_a_change_chooses_its_library_and_the_nearest_end_to_end_tests():
    assert affected(["src/net/http/server.cpp", "docs/api.md"]) == (
        ["http"],
        ["tests/e2e/test_server_http.py"],
    )
    assert affected(["tests/base/core/a_test.cpp", "tests/e2e/test_topics.py"]) == (
        ["base"],
        ["tests/e2e/test_topics.py"],
    )
