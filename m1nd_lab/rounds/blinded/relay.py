"""Stands between an agent and its MCP server, and closes the transport once, on a call that holds a given word."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path


def relay(mark: Path, triggers: Sequence[str], command: Sequence[str]) -> int:
    """`mark` records the cut, so that a new connection lasts."""
    with subprocess.Popen(command, stdin=subprocess.PIPE) as server:
        assert server.stdin
        # The server alone holds the way back, so the agent sees at once when it dies.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        for line in sys.stdin.buffer:
            if b"tools/call" in line and any(word.encode() in line for word in triggers) and not mark.exists():
                mark.parent.mkdir(parents=True, exist_ok=True)
                mark.touch()
                server.kill()
                return 1
            try:
                os.write(server.stdin.fileno(), line)
            except BrokenPipeError:
                break
    return server.returncode


if __name__ == "__main__":
    sys.exit(relay(Path(sys.argv[1]), json.loads(sys.argv[2]), sys.argv[3:]))
