# Three images from the checkout's root, as in: docker build -f docker/Dockerfile --target web .
FROM python:3.11-slim-bookworm AS base
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git libgomp1 wordnet-base \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 privsum \
    && install -d -o privsum -g privsum /data
ENV PRIVSUM_HOME=/data PRIVSUM_LOGS=json HF_HOME=/data/cache/hub PIP_NO_CACHE_DIR=1
RUN --mount=target=/source pip install --constraint /source/constraints.txt "/source[postgres,s3]"
WORKDIR /data

# No torch.
FROM base AS web
USER privsum
EXPOSE 8000
HEALTHCHECK --start-period=60s CMD ["python", "-c", "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8000/healthz')"]
CMD ["privsum", "serve", "--host", "0.0.0.0", "--no-workers"]

FROM base AS worker
RUN --mount=target=/source pip install --no-deps --index-url https://download.pytorch.org/whl/cpu --constraint /source/constraints.txt torch \
    && pip install --constraint /source/constraints.txt "/source[neural]"
USER privsum
CMD ["privsum", "worker", "--queues", "cpu,gpu", "--device", "cpu"]

# PyPI's torch brings the CUDA libraries with it. Its Triton compiles a launcher for each kernel at run time.
FROM base AS cuda-worker
RUN apt-get update \
    && apt-get install --yes --no-install-recommends gcc libc6-dev \
    && rm -rf /var/lib/apt/lists/*
RUN --mount=target=/source pip install --constraint /source/constraints.txt "/source[neural]"
USER privsum
CMD ["privsum", "worker", "--queues", "gpu", "--device", "cuda"]
