"""Whether throwaway stores run in containers or as native processes."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from platformdirs import user_cache_path

from ledgerline_support.common.errors import CannotRun


@dataclass(frozen=True)
class StoreChoice:
    kind: Literal["auto", "docker", "native"]
    postgres_image: str
    redis_image: str


def settled(choice: StoreChoice, announce: Callable[[str], None]) -> StoreChoice:
    """The choice with `auto` decided, and with the images at hand if it needs any."""
    if choice.kind == "native":
        return choice
    from ledgerline_support.targets.control.containers import (
        engine,
        engine_errors,
        require_images,
        require_shared_network,
    )

    images = [choice.postgres_image, choice.redis_image]
    if choice.kind == "docker":
        require_images(images, announce)
        return choice
    try:
        require_shared_network()
    except CannotRun as error:
        _say_once(_note(str(error)), f"{error} Using native stores.", announce)
        return replace(choice, kind="native")
    pull_failed = _note(" ".join(images))
    try:
        if _exists(pull_failed):
            # They may have been pulled since.
            with engine_errors("look for the images"):
                for image in images:
                    engine().images.get(image)
        else:
            require_images(images, announce)
    except CannotRun as error:
        words = f"{error} Using native stores from now on; --stores docker tries again."
        _say_once(pull_failed, words, announce)
        return replace(choice, kind="native")
    return replace(choice, kind="docker")


def _note(subject: str) -> Path:
    """A file whose presence means that an earlier run has dealt with the subject."""
    return (
        user_cache_path("ledgerline") / f"said-{hashlib.sha256(subject.encode()).hexdigest()[:16]}"
    )


def _exists(note: Path) -> bool:
    with suppress(OSError):
        return note.exists()
    return False


def _say_once(note: Path, words: str, announce: Callable[[str], None]) -> None:
    if not _exists(note):
        announce(words)
        # With a home that cannot be written, it is said again.
        with suppress(OSError):
            note.parent.mkdir(parents=True, exist_ok=True)
            note.touch()
