"""Renaming everything in a project, one name at a time, with a build after each."""

from dex import DexError


def names_in(project, is_staging):
    """The kind, the name and a new name of every model, macro and source, and of every staging model's columns."""
    manifest = project.dbt("parse").result
    own = manifest.metadata.project_name
    models = [one for one in manifest.nodes.values() if (one.resource_type, one.package_name) == ("model", own)]
    found = [("model", one.name) for one in models]
    found += [("macro", one.name) for one in manifest.macros.values() if one.package_name == own]
    for source in manifest.sources.values():
        found += [("source", source.source_name), ("source", f"{source.source_name}.{source.name}")]
    for model in filter(is_staging, models):
        found += [("column", f"{model.name}.{row[0]}") for row in project.sql(f"describe {model.relation_name}")]
    return [
        (kind, name, name.rpartition(".")[2].lower().replace(" ", "_") + "_2") for kind, name in dict.fromkeys(found)
    ]


def built_rows(project):
    """Builds the project, and digests each model's rows, whatever it and its columns are named."""
    nodes = [one.node for one in project.dbt("build", "--full-refresh").result]
    relations = [one.relation_name for one in nodes if one.resource_type == "model" and one.relation_name]
    digests = [f"select count(*), sum(hash(row(*columns(*)))) from {relation}" for relation in relations]
    return sorted(project.sql(" union all ".join(digests)), key=str), len(nodes)


def sweep(project, is_staging):
    """What was renamed, and what was refused and why. Each rename must leave the same rows and as many tests."""
    before, renamed, refused = built_rows(project), [], {}
    names = names_in(project, is_staging)
    project.save()
    for kind, old, new in names:
        try:
            project.dex.rename(kind, old, new)
        except DexError as error:
            refused[old] = str(error)
            continue
        project.dex.apply()
        assert built_rows(project) == before, old
        renamed.append(old)
        project.restore()
    return renamed, refused
