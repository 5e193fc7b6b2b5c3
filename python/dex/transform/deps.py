"""`dex transform deps`."""

from dex.envelope import Envelope
from dex.files import read_mapping
from dex.project import PROJECT_FILE, Project
from dex.runner.commands import install_packages
from dex.runner.workspace import installed_packages


def deps(project: Project) -> Envelope:
    install_packages(project)
    installed = installed_packages(project.root, read_mapping(project.root / PROJECT_FILE))
    data = {"ran": True, "success": True, "returncode": 0, "packages_dir_exists": bool(installed)}
    return Envelope(data=data | {"packages": list(installed)})
