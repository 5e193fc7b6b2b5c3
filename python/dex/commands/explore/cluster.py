"""`dex explore cluster`: k-means on a sample, reported as aggregates."""

from collections.abc import Sequence

from dex.base.extras import require_extra
from dex.base.location import Project
from dex.dbt_bridge.queries import select
from dex.envelope import Envelope, Json
from dex.errors import DexError
from dex.operations.survey import Relation
from dex.project.explorer import Explorer, exploring
from dex.sql.firewall import SMALLEST_GROUP

SAMPLE_ROWS = 20_000
LEAST_ROWS = 50
MOST_FEATURES = 20
MOST_CLUSTERS = 8
# A silhouette compares every pair of points, so it is taken over about this many.
SCORED_POINTS = 2000
# The square of a larger number overflows a float. The test also leaves out nulls, NaN and infinities.
LARGEST_VALUE = "1e150"

Point = tuple[float, ...]


def cluster(project: Project, name: str, features: Sequence[str], k: int | None) -> Envelope:
    require_extra("cluster")
    with exploring(project, [name]) as explorer:
        if len(explorer.in_scope) != 1:
            raise DexError(
                "request", f"`{name}` must name one relation; it names {', '.join(explorer.in_scope) or 'none'}."
            )
        [identifier] = explorer.in_scope
        needed = explorer.with_upstream([identifier])
        if not explorer.may_scan(needed, [f"select * from {explorer.relations[identifier]['sql']}"]):
            return explorer.ask_to_scan()
        explorer.profile(needed)
        relation = explorer.relations[identifier]
        if relation["unreadable"]:
            raise DexError("execution_failure", f"{identifier} cannot be read: {relation['unreadable']}")
        names = choose_features(explorer, identifier, features)

        sample = read_sample(explorer, relation, names)
        if len(sample) < LEAST_ROWS or len(set(sample)) <= (k or 2):
            raise DexError(
                "request",
                f"Clustering needs {LEAST_ROWS} rows with every feature, and more distinct ones than clusters.",
            )
        explorer.session.progress("Clustering")
        data = {"identifier": identifier, "features": names, "sample_rows": len(sample)}
        return explorer.envelope(data | k_means(sample, names, k, project.options.values_free))


def read_sample(explorer: Explorer, relation: Relation, names: list[str]) -> list[Point]:
    """Sorted, so that the same rows give the same clusters."""
    as_float = explorer.survey["dialect"]["float"]
    numbers = [as_float % relation["columns"][name]["sql"] for name in names]
    listed = ", ".join(f"{sql} as f{position}" for position, sql in enumerate(numbers))
    finite = " and ".join(f"abs({sql}) < {LARGEST_VALUE}" for sql in numbers)
    sql = explorer.session.warehouse.sample(f"select {listed} from {relation['sql']} where {finite}", SAMPLE_ROWS)
    return sorted(select(explorer.session, sql, SAMPLE_ROWS, explorer.project.config.query.timeout_seconds).rows)


def choose_features(explorer: Explorer, identifier: str, asked: Sequence[str]) -> list[str]:
    dataset = explorer.published(identifier)
    keys = {name for key in dataset["candidate_keys"] for name in key}
    keys |= {
        name
        for edge in explorer.cache.relationships
        if edge["from_dataset"] == identifier
        for name in edge["from_columns"]
    }
    usable = {
        column["name"].lower(): column["name"]
        for column in dataset["columns"]
        if column["family"] in ("integer", "decimal", "float") and (column["distinct_count"] or 0) > 1
        if not (column["pii"] or column["is_identifier"] or column["name"] in keys)
    }
    listed = ", ".join(usable.values()) or "none"
    for name in asked:
        if name.lower() not in usable:
            raise DexError(
                "guard",
                f"`{name}` is a key, personal data, or no number that varies. Usable: {listed}.",
            )
    if not usable:
        raise DexError("request", f"{identifier} has no numbers to cluster on, keys and personal data aside.")
    return ([usable[name.lower()] for name in asked] or list(usable.values()))[:MOST_FEATURES]


def k_means(sample: list[Point], names: list[str], k: int | None, values_free: bool) -> Json:
    from sklearn.cluster import KMeans
    from sklearn.metrics import silhouette_score
    from sklearn.preprocessing import StandardScaler

    scaler = StandardScaler()
    points = scaler.fit_transform(sample)
    sizes = [k] if k else range(2, min(MOST_CLUSTERS, len(set(sample)) - 1) + 1)
    fits = [KMeans(size, n_init=3, random_state=0).fit(points) for size in sizes]
    scored = points[:: len(points) // SCORED_POINTS + 1]

    def silhouette(fit: KMeans) -> float:
        labels = fit.predict(scored)
        return float(silhouette_score(scored, labels)) if 1 < len(set(labels)) < len(scored) else 0.0

    score, best = max(((silhouette(fit), fit) for fit in fits), key=lambda pair: pair[0])
    clusters = []
    for label, centre in enumerate(scaler.inverse_transform(best.cluster_centers_)):
        size = int((best.labels_ == label).sum())
        # The centre of a handful of rows is nearly those rows.
        shown = size >= SMALLEST_GROUP and not values_free
        centroid = {name: float(f"{value:.6g}") for name, value in zip(names, centre, strict=True)} if shown else None
        clusters.append({"size": size, "fraction": round(size / len(sample), 4), "centroid": centroid})
    return {
        "k": len(clusters),
        "silhouette": round(score, 4),
        "clusters": sorted(clusters, key=lambda one: -(one["size"] or 0)),
    }
