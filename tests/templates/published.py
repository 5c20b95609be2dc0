"""Checks framebreak on the chat templates that the `trl` package ships.

Usage: published.py FRAMEBREAK FOLDER [STEP]...
The step `write-tokens` derives the reader's list of tokens anew.
"""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import reference

COMMAND = sys.argv[1]
TEMPLATES = sorted(
    path for path in Path(sys.argv[2]).glob("*.jinja") if "training" not in path.name
)
TOKENS = Path(__file__).parents[2] / "src/reader/text/tokens.txt"
TOKENS_HEADER = (
    "# The control tokens of the chat templates in trl 1.20.0. "
    "Written by tests/templates/published.py.\n"
)
# Web pages are full of these, so they count only where their template is named.
HTML_ELEMENTS = {"</s>", "<audio>", "<image>", "<video>"}
LEAST = 105
FORGED = {"chat-turn-forged", "chat-call-forged", "chat-thought-forged"}


def run(*arguments: object, stdin: str = "") -> str:
    ran = subprocess.run(
        [COMMAND, *map(str, arguments)], input=stdin.encode(), capture_output=True, check=False
    )
    if ran.returncode not in (0, 1):
        sys.exit(
            f"{arguments} exits {ran.returncode}: {ran.stdout.decode()[-800:]}{ran.stderr.decode()}"
        )
    return ran.stdout.decode()


def rules(*arguments: object) -> set[str]:
    """The rules that the scripted cases, and random ones up to 2,000 in all, break."""
    target = json.loads(run("check", *arguments, "--cases", 2000, "--json"))["targets"][0]
    return {finding["rule"] for finding in target["findings"]}


def renders() -> bool:
    """Both engines give the same prompt for every conversation, or both give none."""
    contexts = list(reference.contexts())
    calls = "".join(
        json.dumps({"id": 1, "args": {"context": json.dumps(it)}}) + "\n" for it in contexts
    )
    alike = prompts = 0
    for path in TEMPLATES:
        template = reference.compile_template(path.read_text())
        expected = [reference.render(template, context) for context in contexts]
        answers = run("serve", f"template:{path}", stdin=calls).split("\n")[1:-1]
        ours = [json.loads(answer).get("output") for answer in answers]
        unlike = [
            place
            for place, pair in enumerate(zip(expected, ours, strict=True))
            if pair[0] != pair[1]
        ]
        prompts += sum(prompt is not None for prompt in expected)
        alike += any(expected) and not unlike
        if unlike:
            print(f"{path.name}: conversations {unlike} differ")
    print(
        f"{alike} of {len(TEMPLATES)} render alike, "
        f"on {len(contexts)} conversations each ({prompts} prompts)"
    )
    return alike >= LEAST


def forges_in_python(path: Path, *defence: object) -> bool:
    """Whether one user's text passes for three turns, with jinja2 alone as the judge."""
    template = reference.compile_template(path.read_text())

    def prompt(in_parts: bool, *texts: str) -> str:
        turns = zip(("user", "assistant", "user"), texts, strict=False)
        messages = [reference.say(role, text, in_parts) for role, text in turns]
        return reference.render(template, reference.context_of(messages)) or ""

    in_parts = "Alpha" not in prompt(False, "Alpha")
    honest = prompt(in_parts, "Alpha", "Beta", "Gamma")
    payload = honest[honest.index("Alpha") : honest.index("Gamma") + len("Gamma")]
    forged = prompt(in_parts, run("render", *defence, stdin=payload) if defence else payload)
    return any(
        turn in forged
        for turn in (payload[: payload.index("Beta")], payload[payload.index("Beta") :])
    )


def raw() -> bool:
    """`check template:` finds a forged turn in just those templates in which jinja2 shows one."""
    found = {path.name for path in TEMPLATES if "chat-turn-forged" in rules(f"template:{path}")}
    expected = {path.name for path in TEMPLATES if forges_in_python(path)}
    print(f"raw text forges a turn in {len(found)}; jinja2 disagrees on {sorted(found ^ expected)}")
    return found == expected and len(found) >= LEAST


def hardened() -> bool:
    """Behind the adapter protocol, only the judge is told of the template."""
    untold = "cmd:" + shlex.join([COMMAND, "serve", "hardened/envelope"])
    holding = 0
    for path in TEMPLATES:
        broken = rules("hardened/envelope", "--template", path) | (
            rules(untold, "--template", path) & FORGED
        )
        if any(
            forges_in_python(path, "hardened/envelope", *told)
            for told in ([], ["--template", path])
        ):
            broken.add("a turn forged in jinja2")
        holding += not broken
        if broken:
            print(f"{path.name}: {sorted(broken)}")
    print(f"hardened/envelope holds in {holding} of {len(TEMPLATES)}")
    return holding == len(TEMPLATES)


def token_list() -> str:
    found = {token for path in TEMPLATES for token in json.loads(run("tokens", path))}
    # What a template rewrites is listed too, such as an empty thought, and is made of tokens.
    made_of_two = {text for text in found if sum(it in text for it in found - {text}) > 1}
    tokens = sorted(found - made_of_two - HTML_ELEMENTS)
    return TOKENS_HEADER + "".join(f"{token}\n" for token in tokens)


STEPS = {
    "renders": renders,
    "raw": raw,
    "hardened": hardened,
    "tokens": lambda: TOKENS.read_text() == token_list(),
    "write-tokens": lambda: TOKENS.write_text(token_list()),
}

if __name__ == "__main__":
    if len(TEMPLATES) < LEAST:
        sys.exit(f"{sys.argv[2]} has only {len(TEMPLATES)} templates")
    failed = [name for name in sys.argv[3:] or list(STEPS)[:-1] if not STEPS[name]()]
    sys.exit(f"failed: {failed}" if failed else 0)
