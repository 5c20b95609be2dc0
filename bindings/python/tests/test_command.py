import json
import signal
import subprocess
import sys
import time

import pytest

COMMAND = [sys.executable, "-m", "framebreak"]


def run(folder, *words, given=""):
    return subprocess.run(
        [*COMMAND, *words], cwd=folder, input=given, text=True, capture_output=True
    )


@pytest.mark.parametrize(("command", "code"), [("ls", 0), ("rm -rf /", 2)])
def test_the_hook_keeps_its_exit_codes(tmp_path, command, code):
    event = {
        "hook_event_name": "PreToolUse",
        "tool_name": "Bash",
        "tool_input": {"command": command},
    }
    assert run(tmp_path, "guard", given=json.dumps(event)).returncode == code


def test_output_without_a_line_end_is_not_lost(tmp_path):
    assert run(tmp_path, "render", "hardened/inline", given="a").stdout == "a"


def test_usage_names_the_command(tmp_path):
    ran = run(tmp_path, "check", "--no-such-flag")
    assert ran.returncode == 2 and "Usage: framebreak check" in ran.stderr


def test_the_command_starts_itself_again_for_a_template(tmp_path):
    turn = "<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n"
    (tmp_path / "chat.jinja").write_text("{% for m in messages %}" + turn + "{% endfor %}")
    ran = run(tmp_path, "check", "template:chat.jinja", "--cases=300", "--json")
    assert ran.returncode == 1 and json.loads(ran.stdout)["targets"][0]["findings"]


def test_ctrl_c_gives_a_partial_report(tmp_path):
    source = "import framebreak\ndef wrap(text):\n open('started', 'w').close()\n"
    source += " return framebreak.wrap(text)"
    (tmp_path / "slow.py").write_text(source)
    words = ["check", "py:slow.py:wrap", "--time=10m", "--json"]
    command = subprocess.Popen([*COMMAND, *words], cwd=tmp_path, stdout=subprocess.PIPE)
    while not (tmp_path / "started").exists() and command.poll() is None:
        time.sleep(0.05)
    command.send_signal(signal.SIGINT)
    assert json.loads(command.communicate(timeout=60)[0])["partial"]
    assert command.returncode == 3


def test_ctrl_c_ends_a_command_that_waits_for_input():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "serve", "hardened/shell"], **pipes) as command:
        command.stdout.readline()
        command.send_signal(signal.SIGINT)
        assert command.wait(timeout=60) == -signal.SIGINT
