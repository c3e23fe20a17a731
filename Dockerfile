FROM python:3.11-slim-bookworm

RUN apt-get update \
    && apt-get install -y --no-install-recommends curl libgomp1 poppler-utils tesseract-ocr \
    && rm -rf /var/lib/apt/lists/* \
    && pip install --no-cache-dir uv \
    && useradd --create-home --uid 10001 deepform \
    && install -d -o deepform /state /state/deepform

WORKDIR /app
ENV UV_SYSTEM_PYTHON=1 UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1

# Dependencies first, so that a change to the code rebuilds only the small layers.
COPY pyproject.toml requirements.lock ./
# `--build-arg NEURAL=1` adds TensorFlow, for a neural model.
ARG NEURAL
RUN uv pip install -c requirements.lock -r pyproject.toml --extra deploy ${NEURAL:+--extra neural}

COPY README.md setup.py workspace.yaml ./
COPY deployment deployment
COPY deepform_dagster deepform_dagster
RUN uv pip install --no-deps -e . && python -m compileall -q deepform_dagster

USER deepform
ENV DEEPFORM_HOME=/state/deepform
CMD ["deepform", "--help"]
