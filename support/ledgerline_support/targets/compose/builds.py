"""Builds or pulls the images of a project, under names that leave the owner's tags alone."""

import hashlib
import json
import shutil
import subprocess
from contextlib import suppress
from functools import cache
from pathlib import Path

from docker.errors import ImageNotFound

from ledgerline_support.common.errors import CannotRun
from ledgerline_support.targets.control.containers import engine, engine_errors
from ledgerline_support.targets.control.guardian import Guardian
from ledgerline_support.targets.target import Announce

from .selection import Selection
from .tool import ComposeTool, Config, write

BUILT_PREFIX = "ledgerline-build"
_PLAIN_KEYS = {"context", "dockerfile", "args", "target"}


def image_sources(services: Config) -> Config:
    """For each service, its `image`, and its `build` if it has one or uses another's image."""
    builds = {it["image"]: it["build"] for it in services.values() if {"image", "build"} <= {*it}}
    sources = {}
    for name, service in services.items():
        source = {key: service[key] for key in ("image", "platform") if key in service}
        if build := service.get("build") or builds.get(service.get("image")):
            recipe = json.dumps([build, service.get("platform")], sort_keys=True)
            source["image"] = f"{BUILT_PREFIX}-{hashlib.sha256(recipe.encode()).hexdigest()[:12]}"
            source["build"] = {
                key: it for key, it in build.items() if key not in ("tags", "cache_to")
            }
        sources[name] = source
    return sources


def provide_images(
    tool: ComposeTool, guardian: Guardian, config: Config, chosen: Selection, announce: Announce
) -> None:
    """Gives each chosen service an image that the engine has, or leaves the service out."""
    sources = image_sources(config["services"])
    # It holds every service, since one that never runs may be the base of another's build.
    sections = {key: config[key] for key in ("version", "secrets") if key in config}
    file = write(guardian.folder() / "images.yaml", sections | {"services": sources})
    provided = set()
    for name in dict.fromkeys([*chosen.required, *chosen.services]):
        if name not in chosen.services:
            continue
        image = sources[name]["image"]
        service = {key: it for key, it in chosen.services[name].items() if key != "build"}
        chosen.services[name] = service | {"image": image}
        try:
            if image not in provided:
                _provide(tool, guardian, file, name, sources[name], announce)
            provided.add(image)
        except CannotRun as error:
            if name in chosen.required:
                raise
            chosen.leave_out(name, f"has no image: {str(error).splitlines()[-1].strip()}")


def _provide(
    tool: ComposeTool, guardian: Guardian, file: Path, name: str, source: Config, announce: Announce
) -> None:
    if "build" not in source:
        with engine_errors(f"look for the image of {name}"), suppress(ImageNotFound):
            engine().images.get(source["image"])
            return
        announce(f"Pulling {source['image']}.")
        tool.run(guardian, [file], BUILT_PREFIX, "pull", "--quiet", name)
    elif command := docker_build(source):
        # Without BuildKit, Compose 2 leaves a container behind when a build fails or is cut short.
        tool.run_beside(guardian, f"the build of {name}", command)
    else:
        # Compose labels an image with the project's name, so the run's would defeat the cache.
        tool.run(guardian, [file], BUILT_PREFIX, "build", "--force-rm", name)


def docker_build(source: Config) -> list[str] | None:
    """The command, if `docker build` can do all that the build asks for."""
    build = source["build"]
    context = Path(build["context"])
    if not (build.keys() <= _PLAIN_KEYS and context.is_absolute() and shutil.which("docker")):
        return None
    options = [
        f"--tag={source['image']}",
        f"--file={context / build.get('dockerfile', 'Dockerfile')}",
    ]
    options += [f"--target={build['target']}"] if "target" in build else []
    options += [f"--platform={source['platform']}"] if "platform" in source else []
    for name, value in (build.get("args") or {}).items():
        options.append(f"--build-arg={name}" + ("" if value is None else f"={value}"))
    # `compose config` doubles each dollar sign.
    words = (it.replace("$$", "$") for it in [*options, str(context)])
    return ["docker", "build", "--force-rm", *_load_option(), *words]


@cache
def _load_option() -> list[str]:
    """A builder in a container, as on Podman, otherwise keeps the image to itself."""
    usage = subprocess.run(["docker", "build", "--help"], capture_output=True)
    return ["--load"] if b"--load" in usage.stdout else []
