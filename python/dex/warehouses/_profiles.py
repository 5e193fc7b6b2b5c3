"""Parts of the dev target that `transform init` writes. All that is private comes from the environment."""


def variable(name: str, default: str | None = None, as_number: bool = False) -> str:
    arguments = f"'{name}'" if default is None else f"'{name}', '{default}'"
    conversion = " | as_number" if as_number else ""
    return "{{ " + f"env_var({arguments}){conversion}" + " }}"


def server(prefix: str, port: int) -> dict[str, object]:
    return {
        "host": variable(f"{prefix}HOST"),
        "port": variable(f"{prefix}PORT", str(port), as_number=True),
        "user": variable(f"{prefix}USER"),
    }
