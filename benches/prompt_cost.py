"""Counts the tokens that each form of the envelope adds to a prompt, by SmolLM2's tokenizer.

pip install tokenizers==0.23.3 huggingface_hub
python3 benches/prompt_cost.py target/release/framebreak
"""

import statistics
import subprocess
import sys

from tokenizers import Tokenizer  # type: ignore[import-not-found]

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TEXT = "The ferry leaves at a quarter past seven, weather permitting."
NONCES = 100


def main(binary: str) -> None:
    tokenizer = Tokenizer.from_pretrained(MODEL)

    def tokens(*arguments: str) -> int:
        command = [binary, "render", *arguments]
        ran = subprocess.run(command, input=TEXT, capture_output=True, text=True, check=True)
        return len(tokenizer.encode(ran.stdout).ids)

    bare = tokens("unguarded/envelope")
    for form in ("full", "compact", "short"):
        defence = ("hardened/envelope", "--form", form)
        added = statistics.mean(tokens(*defence) - bare for _ in range(NONCES))
        once = 0 if form == "full" else tokens(*defence, "--explain")
        print(f"{form:8} {added:4.0f} for each message, {once:3} once")


if __name__ == "__main__":
    main(sys.argv[1])
