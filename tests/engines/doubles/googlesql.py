"""Resolving and type-checking a statement with BigQuery's own analyzer."""

from zetasql import types
from zetasql.api import Analyzer, TableBuilder

KINDS = {"NUMERIC": "NUMERIC", "FLOAT64": "DOUBLE"}


def analyze(sql, tables):
    """`tables` is {(project, dataset, …, name): {column: type}}. Raises what BigQuery would refuse."""
    language = types.LanguageOptions.maximum_features()
    language.product_mode = types.ProductMode.PRODUCT_EXTERNAL
    language.supported_statement_kinds = []
    root = types.SimpleCatalog(name="root")
    root.builtin_function_options = types.ZetaSQLBuiltinFunctionOptions(language_options=language)
    for path, columns in tables.items():
        # The project may be left out.
        for *folders, name in (path, path[1:]):
            catalog = root
            for folder in folders:
                if not any(one.name == folder for one in catalog.catalog):
                    catalog.catalog.append(types.SimpleCatalog(name=folder))
                catalog = next(one for one in catalog.catalog if one.name == folder)
            table = TableBuilder(name)
            for column, kind in columns.items():
                table.add_column(column, types.TypeKind[f"TYPE_{KINDS.get(kind, kind)}"])
            catalog.table.append(table.build())
    Analyzer.analyze_statement_static(sql, types.AnalyzerOptions(language_options=language), root)
