# `make .env` writes the passwords. `make test-deployment` runs these services as processes, with
# the commands, settings and health checks written here. See docs/deployment.md.
name: deepform

x-health: &health
  interval: 30s
  timeout: 30s
  retries: 5
  start_period: 3m
  start_interval: 2s

x-s3-credentials: &s3-credentials
  AWS_ACCESS_KEY_ID: deepform
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?run make .env}

x-settings: &settings
  <<: *s3-credentials
  AWS_DEFAULT_REGION: us-east-1
  AWS_EC2_METADATA_DISABLED: "true"
  AWS_ENDPOINT_URL: http://s3:8333
  DAGSTER_HOME: /state
  DAGSTER_POSTGRES_URL: postgresql+psycopg2://deepform:${POSTGRES_PASSWORD:?run make .env}@postgres:5432/deepform
  DEEPFORM_CELERY_BROKER: &redis redis://:${REDIS_PASSWORD:?run make .env}@redis:6379/0
  DEEPFORM_DROP_FOLDER: s3://deepform/drop
  DEEPFORM_HOME: /state/deepform
  DEEPFORM_LAKE: s3://deepform
  DEEPFORM_REDIS_URL: *redis
  DEEPFORM_SOURCE: fcc
  DO_NOT_TRACK: "true"
  MLFLOW_BACKEND_STORE_URI: postgresql+psycopg2://deepform:${POSTGRES_PASSWORD}@postgres:5432/mlflow
  MLFLOW_DISABLE_TELEMETRY: "true"
  MLFLOW_MODEL_CATALOG_URI: ""
  MLFLOW_SERVER_ENABLE_JOB_EXECUTION: "false"
  MLFLOW_TRACKING_URI: http://mlflow:5000
  # Passed on from .env or the shell, where set.
  DEEPFORM_FCC_CONTACT:
  DEEPFORM_FCC_FILES_URL:
  DEEPFORM_FCC_INTERVAL:
  DEEPFORM_FCC_SERVICES:
  DEEPFORM_FCC_STATIONS:
  DEEPFORM_FCC_URL:
  DEEPFORM_FCC_WORDS:
  DEEPFORM_FCC_YEARS:
  DEEPFORM_JOBS:

x-deepform: &deepform
  build: .
  init: true
  restart: unless-stopped
  environment: *settings
  volumes:
    - ./deployment/dagster.yaml:/state/dagster.yaml:ro
    - home:/state/deepform
  depends_on:
    doctor: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

services:
  postgres:
    image: postgres:18
    user: postgres
    restart: unless-stopped
    command: [postgres, --listen_addresses=0.0.0.0, --port=5432]
    environment:
      PGDATA: /var/lib/postgresql/18/docker
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
      POSTGRES_USER: deepform
    volumes: [postgres:/var/lib/postgresql]
    healthcheck:
      <<: *health
      test: [CMD, pg_isready, --host=127.0.0.1, --port=5432, --username=deepform]

  redis:
    image: redis:8
    user: redis
    restart: unless-stopped
    command: >-
      redis-server --bind 0.0.0.0 --port 6379 --requirepass ${REDIS_PASSWORD}
      --dir /data --appendonly yes
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    volumes: [redis:/data]
    healthcheck:
      <<: *health
      test: [CMD, redis-cli, -e, -p, "6379", ping]

  s3:
    image: chrislusf/seaweedfs:4.18
    user: "1000:1000"
    restart: unless-stopped
    entrypoint: [weed]
    # Only the S3 gateway asks for a password, so the other parts listen on loopback.
    command: >-
      server -dir=/data -ip=127.0.0.1
      -master.port=9333 -master.port.grpc=19333 -master.telemetry=false
      -master.volumeSizeLimitMB=1024
      -volume.port=8080 -volume.port.grpc=18080 -volume.max=4000 -volume.minFreeSpace=200MiB
      -volume.preStopSeconds=0
      -filer.port=8888 -filer.port.grpc=18888 -filer.localSocket=/data/filer.sock
      -s3 -s3.ip.bind=0.0.0.0 -s3.port=8333 -s3.port.grpc=18333 -s3.port.iceberg=0
      -s3.localSocket=/data/s3.sock
    environment: *s3-credentials
    ports: ["127.0.0.1:8333:8333"]
    volumes: [s3:/data]
    healthcheck:
      <<: *health
      test: [CMD, curl, -fsS, "http://127.0.0.1:8333/healthz"]

  prepare:
    <<: *deepform
    restart: "no"
    command: [python, -m, deepform_dagster.orchestration.deployed.prepare]
    depends_on:
      postgres: {condition: service_healthy}
      s3: {condition: service_healthy}

  mlflow:
    <<: *deepform
    command: >-
      mlflow server --host=0.0.0.0 --port=5000 --workers=1
      --allowed-hosts=mlflow:5000,127.0.0.1:*,localhost:*
      --artifacts-destination=s3://deepform/mlflow
    ports: ["127.0.0.1:5001:5000"]
    depends_on:
      prepare: {condition: service_completed_successfully}
    healthcheck:
      <<: *health
      test: [CMD, curl, -fsS, "http://127.0.0.1:5000/health"]

  # Also puts the shipped model into an empty registry, before the workers could race to.
  doctor:
    <<: *deepform
    restart: "no"
    command: deepform doctor --no-fcc
    depends_on:
      mlflow: {condition: service_healthy}

  webserver:
    <<: *deepform
    command: dagster-webserver --host=0.0.0.0 --port=3000 --workspace=/app/workspace.yaml
    ports: ["127.0.0.1:3000:3000"]
    healthcheck:
      <<: *health
      test: [CMD, curl, -fsS, "http://127.0.0.1:3000/server_info"]

  daemon:
    <<: *deepform
    command: python -m deepform_dagster.orchestration.deployed.daemon --workspace=/app/workspace.yaml
    healthcheck:
      <<: *health
      test: [CMD, dagster-daemon, liveness-check]

  worker:
    <<: *deepform
    # One step at a time, which spreads its files over the cores. The children of Celery's
    # default pool may not start processes.
    command: >-
      celery --app=deepform_dagster.orchestration.deployed.worker worker
      --pool=threads --concurrency=1 --loglevel=INFO --hostname=worker@%h
    deploy:
      replicas: 2
    healthcheck:
      <<: *health
      test:
        - CMD-SHELL
        - celery --broker="$$DEEPFORM_CELERY_BROKER" inspect ping --timeout=10 -d "worker@$$HOSTNAME"

volumes:
  home:
  postgres:
  redis:
  s3:
