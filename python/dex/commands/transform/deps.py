"""`dex transform deps`."""

from dex.base.files import read_mapping
from dex.base.location import PROJECT_FILE, Project
from dex.dbt_bridge.commands import install_packages
from dex.dbt_bridge.workspace import installed_packages
from dex.envelope import Envelope


def deps(project: Project) -> Envelope:
    install_packages(project)
    installed = installed_packages(project.root, read_mapping(project.root / PROJECT_FILE))
    data = {"ran": True, "success": True, "returncode": 0, "packages_dir_exists": bool(installed)}
    return Envelope(data=data | {"packages": list(installed)})
