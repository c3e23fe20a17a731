"""Creates the bucket and the databases, once, so that the other services do not race to."""

import os
from urllib.parse import urlsplit

import boto3
import sqlalchemy
from botocore.exceptions import ClientError
from dagster import DagsterInstance

# Every worker may read and extract at once. The other pools keep their limit of one step.
MOST_WORKERS = 32


def create_bucket(url: str) -> None:
    client, bucket = boto3.client("s3"), urlsplit(url).netloc
    try:
        client.head_bucket(Bucket=bucket)
    except ClientError:
        client.create_bucket(Bucket=bucket)


def create_database(url: str, existing_url: str) -> None:
    name = sqlalchemy.make_url(url).database or ""
    engine = sqlalchemy.create_engine(existing_url, isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        if name not in connection.exec_driver_sql("SELECT datname FROM pg_database").scalars():
            quoted = engine.dialect.identifier_preparer.quote(name)
            connection.exec_driver_sql(f"CREATE DATABASE {quoted}")


if __name__ == "__main__":
    create_bucket(os.environ["DEEPFORM_LAKE"])
    # MLflow needs a database of its own: both it and Dagster have a table named `runs`.
    create_database(os.environ["MLFLOW_BACKEND_STORE_URI"], os.environ["DAGSTER_POSTGRES_URL"])
    with DagsterInstance.get() as instance:
        instance.event_log_storage.set_concurrency_slots("reading", MOST_WORKERS)
