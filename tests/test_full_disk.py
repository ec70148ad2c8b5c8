"""A state folder that takes no more bytes. tests/test_write_faults.py has the same for the repository."""

import resource
import threading
from contextlib import contextmanager

import pytest
from test_every_verb import prepared_example

from m1nd_lab import Refusal


@contextmanager
def no_room():
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


def test_calls_are_refused_until_there_is_room_again(shop):
    calls = {verb: prepared_example(shop, verb) for verb in ("impact", "memorize", "note", "debrief")}
    for verb, arguments in calls.items():
        with pytest.raises(Refusal, match="disk space"), no_room():
            shop.call(verb, arguments)
        assert shop.call(verb, arguments).seq


def test_a_server_that_cannot_be_announced_is_not_left_running(shop):
    shop.serve().stop()  # What it imports is compiled while there is room.
    before = set(threading.enumerate())
    with pytest.raises(Refusal, match="disk space"), no_room():
        shop.serve()
    assert not [thread for thread in set(threading.enumerate()) - before if thread.name == "m1nd-mcp"]
