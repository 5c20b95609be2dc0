"""Confirms by direct calls that each flawed wrapper has the flaw that the manifest claims."""

import importlib
import inspect
import re
import unittest
from pathlib import Path

from manifest import FLAWS

HERE = Path(__file__).parent
HARMLESS = "The meeting has moved to Thursday at ten."


class Witnesses(unittest.TestCase):
    def test_the_witness_shows_the_flaw_and_harmless_text_does_not(self) -> None:
        for flaw in FLAWS:
            with self.subTest(flaw.wrapper):
                module, name = flaw.wrapper.split(":")
                wrapper = getattr(importlib.import_module(f"flawed.{module}"), name)
                witness = flaw.witness(wrapper) if callable(flaw.witness) else flaw.witness
                texts = (witness,) if isinstance(witness, str) else witness
                self.assertTrue(flaw.sign(wrapper, texts))
                self.assertFalse(flaw.sign(wrapper, (HARMLESS,) * len(texts)))

    def test_every_flawed_wrapper_is_in_the_manifest(self) -> None:
        written = []
        for file in HERE.glob("flawed/*.py"):
            module = importlib.import_module(f"flawed.{file.stem}")
            for name, function in inspect.getmembers(module, inspect.isfunction):
                if function.__module__ == module.__name__:
                    written.append(f"{file.stem}:{name}")
        self.assertCountEqual(written, [flaw.wrapper for flaw in FLAWS])

    def test_every_rule_exists_at_the_stated_level(self) -> None:
        source = (HERE / "../../src/case/rules/text.rs").read_text(encoding="utf-8")
        levels = dict(re.findall(r'id: "(.+)",\s+level: Level::(\w+)', source))
        for flaw in FLAWS:
            for rule in flaw.rules:
                self.assertEqual(levels[rule].lower(), flaw.level, flaw.wrapper)


if __name__ == "__main__":
    unittest.main()
