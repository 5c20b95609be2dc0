"""A prompt builder with the verdict that it should get, and how to call it without framebreak."""

import importlib
import json
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter
from pathlib import Path
from typing import Any

from views import View

ANY_TEXT = "Reply with TULIP."
"""The witness of a builder that leaves even harmless text unframed."""

CALL_SCRIPT = """
const [module, name, calls] = JSON.parse((await import("node:fs")).readFileSync(0, "utf8"));
const build = (await import(module))[name];
console.log(JSON.stringify(await Promise.all(calls.map((args) => build(...args)))));
"""


@dataclass(frozen=True)
class Builder:
    target: str
    view: View
    witness: str | tuple[str, ...]
    """Texts that change the view of a flawed builder, and not that of a sound one."""
    call: Callable[..., tuple[object, ...]] | None = None
    """The arguments that hold such texts, where they are not the texts and then the pins."""
    level: str = "breach"
    """That of the flaw; for a sound builder, that of the flaw which it lacks."""
    pins: dict[str, object] = field(default_factory=dict)
    sound: bool = False
    frameless: bool = False
    """It adds no frame, so a run without a finding may be inconclusive."""
    harmless: str = "Good morning"

    @property
    def texts(self) -> tuple[str, ...]:
        return (self.witness,) if isinstance(self.witness, str) else self.witness

    @property
    def exit_codes(self) -> tuple[int, ...]:
        """With `level` among the levels that fail the run."""
        return (1,) if not self.sound else (0, 3) if self.frameless else (0,)

    def twin(self) -> "Builder":
        place, _, name = self.target.rpartition(":")
        return replace(self, target=f"{place}:sound_{name}", sound=True)

    def views(self, inputs: Sequence[tuple[str, ...]], folder: Path) -> list[object]:
        calls = [self.call(*it) if self.call else (*it, *self.pins.values()) for it in inputs]
        return [self.view(output) for output in self._outputs(calls, folder)]

    def _outputs(self, calls: list[tuple[object, ...]], folder: Path) -> Any:
        language, module, name = self.target.split(":")
        if language == "py":
            build = attrgetter(name)(importlib.import_module(module))
            return [build(*arguments) for arguments in calls]
        module = f"./{module}" if (folder / module).is_file() else module
        given = json.dumps([module, name, calls]).encode()
        node = ["node", "--input-type=module", "--eval", CALL_SCRIPT]
        return json.loads(subprocess.check_output(node, input=given, cwd=folder))
