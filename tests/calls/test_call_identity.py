"""Different calls look different, and the same call is found again."""

import pytest

from gatebot.client.guard.invocation import Invocation
from gatebot.core.call import Call
from gatebot.core.errors import GateError


def shell(**arguments):
    return Call("claude", "Bash", arguments, "/srv/app")


def send(to, **more):
    return to, more


def test_a_tool_that_takes_a_command_is_named():
    assert "mcp__prod__run" in Call("claude", "mcp__prod__run", {"command": "reboot"}, "/srv/app").text
    assert shell(command="reboot").text == "reboot"


def test_a_line_of_a_command_cannot_pass_for_an_argument():
    assert shell(command='rm -r x\nworkdir: "/tmp"').text != shell(command="rm -r x", workdir="/tmp").text


def test_a_set_is_the_same_call_in_any_order():
    assert list({0, 8}) != list({8, 0} - {0} | {0})
    assert Invocation(send, ({0, 8},), {}).call().id == Invocation(send, ({8, 0} - {0} | {0},), {}).call().id


def test_an_iterator_inside_an_argument_is_refused_and_not_used_up():
    rows = iter([1, 2])
    with pytest.raises(GateError, match="only once"):
        Invocation(send, ("ann",), {"rows": rows}).call()
    assert list(rows) == [1, 2]
