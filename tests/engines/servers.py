"""Each engine, started on loopback, as a dbt target."""

import os
import subprocess
import time
from contextlib import contextmanager
from unittest.mock import patch

from duckdb import connect

from tests.support import postgres as postgresql
from tests.support.projects import REPOSITORY

LOOPBACK = "127.0.0.1"


@contextmanager
def duckdb(folder):
    connect(folder / "engine.duckdb").close()
    yield {"type": "duckdb", "path": str(folder / "engine.duckdb")}


@contextmanager
def postgres(folder):
    with postgresql.server() as port:
        yield {"type": "postgres", "host": LOOPBACK, "port": port, "user": "dex", "password": "", "dbname": "postgres"}


@contextmanager
def clickhouse(folder):
    """The real engine, in this process."""
    import clickhouse_connect

    get_client = clickhouse_connect.get_client

    def in_process(**given):
        return get_client(interface="chdb", path=str(folder / "chdb"), settings=given.get("settings"))

    with patch.object(clickhouse_connect, "get_client", in_process):
        yield {"type": "clickhouse", "host": LOOPBACK, "check_exchange": False}


@contextmanager
def spark(folder):
    """DEX_SPARK_WORKERS=2 runs it on two worker processes."""
    import pyspark

    workers = os.environ.get("DEX_SPARK_WORKERS")
    os.environ.update(
        SPARK_LOCAL_IP=LOOPBACK,
        SPARK_LOCAL_HOSTNAME=LOOPBACK,
        SPARK_HOME=pyspark.__path__[0],
        SPARK_SCALA_VERSION="2.13",
    )
    settings = {
        "spark.master": f"local-cluster[{workers},1,1024]" if workers else "local[2]",
        "spark.driver.host": LOOPBACK,
        "spark.driver.bindAddress": LOOPBACK,
        "spark.driver.memory": "3g",
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.warehouse.dir": str(folder / "warehouse"),
        "spark.driver.extraJavaOptions": f"-Dderby.system.home={folder}",
        "spark.hadoop.javax.jdo.option.ConnectionURL": f"jdbc:derby:;databaseName={folder}/metastore;create=true",
    }
    builder = pyspark.sql.SparkSession.builder.config(map=settings).enableHiveSupport()
    with builder.getOrCreate() as session:
        session.sparkContext.setLogLevel("OFF")
        yield {"type": "spark", "method": "session", "host": LOOPBACK}


@contextmanager
def trino(folder):
    home, port = REPOSITORY / ".engines/trino-server/opt/trino-server", postgresql.free_port()
    (folder / "etc/catalog").mkdir(parents=True)
    (folder / "plugin").mkdir()
    (folder / "plugin/memory").symlink_to(home / "plugin/memory")
    (folder / "etc/catalog/memory.properties").write_text("connector.name=memory\n")
    settings = {
        "coordinator": "true",
        "node-scheduler.include-coordinator": "true",
        "http-server.http.port": port,
        "discovery.uri": f"http://{LOOPBACK}:{port}",
        "node.environment": "test",
        "node.bind-ip": LOOPBACK,
        "node.internal-address": LOOPBACK,
        "plugin.dir": folder / "plugin",
    }
    (folder / "etc/config.properties").write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
    options = [
        "-Xmx3g",
        "-XX:TieredStopAtLevel=1",
        "-Duser.timezone=UTC",
        "-Djdk.attach.allowAttachSelf=true",
        "-Dconfig=etc/config.properties",
    ]
    command = ["java", *options, "-cp", f"{home}/lib/*", "io.trino.server.TrinoServer"]
    with (folder / "log").open("w") as log, subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as server:
        try:
            while "SERVER STARTED" not in (folder / "log").read_text():
                assert server.poll() is None, (folder / "log").read_text()[-3000:]
                time.sleep(1)
            time.sleep(5)  # The node takes a moment more to announce itself.
            yield {
                "type": "trino",
                "method": "none",
                "host": LOOPBACK,
                "port": port,
                "user": "dex",
                "database": "memory",
            }
        finally:
            server.kill()
