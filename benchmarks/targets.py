"""How long the default run takes through each target. Needs Docker, and root for its images."""

import os
import shlex
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from tests.commands import ROOT
from tests.docker.projects import STAND_INS, DevelopersProject, Exported
from tests.mutants.mutant import Mutant

from .timing import HEAD, row, timed

subprocess.run([ROOT / ".ci/stand-in-images"], check=True)
print(HEAD)
with ExitStack() as cleanup:
    folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
    os.environ |= STAND_INS
    example = f"sanctions={shlex.quote(sys.executable)} examples/sanctions/sanctions.py"
    row("`--service`, the worked example", timed("check", "--service", example))
    row("`--procfile`", timed("check", "--procfile", Mutant("unchanged", "").write(folder)))
    row("`--stores docker`", timed("check", "--stores", "docker"))

    exported = Exported(folder / "project")
    cleanup.callback(exported.remove_built_images)
    timed("check", "--compose", exported.file, "--tags=@G11")
    row("`--compose`, once built", timed("check", "--compose", exported.file))

    project = DevelopersProject(exported, cleanup)
    project.bring_up()
    state = {"XDG_STATE_HOME": str(folder)}
    row("`--attach --project`", timed("check", "--attach", "--project", project.name, env=state))
