# A lab's site. docs/deploying.md has the variables that it needs.
name: privsum

x-proxies: &proxies
  HTTPS_PROXY:
  HTTP_PROXY:
  NO_PROXY:
  https_proxy:
  http_proxy:
  no_proxy:

x-build: &build
  context: ..
  dockerfile: docker/Dockerfile
  args: *proxies

x-privsum: &privsum
  restart: unless-stopped
  init: true
  volumes: [data:/data]
  extra_hosts: ["host.docker.internal:host-gateway"] # Only Docker Desktop has this name by itself.
  environment:
    <<: *proxies
    DATABASE_URL: postgres://privsum:${POSTGRES_PASSWORD:?Set it to letters and digits}@database/privsum
    CELERY_BROKER_URL: redis://broker
    PRIVSUM_SECRET_KEY: ${PRIVSUM_SECRET_KEY:?Set it to 50 or more random characters}
    PRIVSUM_URL: ${PRIVSUM_URL:?Set it to the https address of the site}
    PRIVSUM_PROXY: "*" # The port is published on loopback alone.
    PRIVSUM_ALLOWED_HOSTS:
    PRIVSUM_API_RATE:
    PRIVSUM_TRAINING_SENTENCES:
    PRIVSUM_FETCH_PRIVATE:
    PRIVSUM_MIRROR:
    PRIVSUM_CHAT_URL:
    PRIVSUM_CHAT_KEY:
    HF_TOKEN:
    HF_ENDPOINT:
    PRIVSUM_S3_BUCKET:
    AWS_DEFAULT_REGION:
    AWS_ENDPOINT_URL:
    AWS_ACCESS_KEY_ID:
    AWS_SECRET_ACCESS_KEY:

x-worker: &worker
  <<: *privsum
  # The site migrates the database before it is healthy.
  depends_on:
    web: {condition: service_healthy}

services:
  web:
    <<: *privsum
    build: {<<: *build, target: web}
    ports: ["127.0.0.1:8000:8000"]
    depends_on:
      database: {condition: service_healthy}
      broker: {condition: service_healthy}

  quick-worker:
    <<: *worker
    build: {<<: *build, target: worker}
    command: [privsum, worker, --queues, quick]

  worker:
    <<: *worker
    build: {<<: *build, target: worker}
    # With the gpu profile, set CPU_QUEUES=cpu, or this one would take neural jobs too.
    command: [privsum, worker, --queues, "${CPU_QUEUES:-cpu,gpu}", --device, cpu]

  cuda-worker:
    <<: *worker
    profiles: [gpu]
    build: {<<: *build, target: cuda-worker}
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

  database:
    image: postgres:17
    restart: unless-stopped
    user: postgres
    shm_size: 256mb # Parallel queries outgrow Docker's 64 MB.
    environment:
      POSTGRES_USER: privsum
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it to letters and digits}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, privsum]
      interval: 5s
      retries: 12

  # It keeps nothing: a job whose message is lost is announced again.
  broker:
    image: redis:7
    restart: unless-stopped
    user: redis
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  data:
  database:
