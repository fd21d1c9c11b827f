"""Builds the images of a Compose configuration."""

import shutil
from pathlib import Path

from .isolation import BUILT_PREFIX, Config
from .tool import ComposeTool

_PLAIN_KEYS = {"context", "dockerfile", "args", "target"}


def build_images(tool: ComposeTool, file: Path, services: Config) -> None:
    """By `docker build` where it can: without BuildKit, Compose 2 leaves a container behind
    whenever a build fails or is interrupted."""
    for name, service in services.items():
        if "build" not in service:
            continue
        if command := _docker_build(service):
            tool.run_beside(f"the build of {name}", command, file)
        else:
            # Compose labels an image with the project's name, so the run's would defeat the cache.
            tool.run(file, BUILT_PREFIX, "build", "--force-rm", name)


def _docker_build(service: Config) -> list[str] | None:
    build = service["build"]
    context = Path(build["context"])
    if not (build.keys() <= _PLAIN_KEYS and context.is_absolute() and shutil.which("docker")):
        return None
    options = [
        f"--tag={service['image']}",
        f"--file={context / build.get('dockerfile', 'Dockerfile')}",
    ]
    options += [f"--target={build['target']}"] if "target" in build else []
    options += [f"--platform={service['platform']}"] if "platform" in service else []
    for name, value in (build.get("args") or {}).items():
        options.append(f"--build-arg={name}" + ("" if value is None else f"={value}"))
    # `compose config` doubles each dollar sign.
    return [
        "docker",
        "build",
        "--force-rm",
        *(it.replace("$$", "$") for it in [*options, str(context)]),
    ]
