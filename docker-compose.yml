# Put LEXFIT_API_KEY and POSTGRES_PASSWORD in .env, and then:
#     docker compose up --detach --build --scale worker=4
name: lexfit

x-cluster: &cluster
  LEXFIT_DATABASE_URL: postgresql://lexfit@postgres/lexfit
  PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env to a long random secret}
  LEXFIT_BROKER_URL: redis://redis/0
  # Any of these may be set in .env too. Empty means the default.
  LEXFIT_MAX_UPLOAD_MB: ${LEXFIT_MAX_UPLOAD_MB:-}
  LEXFIT_MAX_REQUEST_MB: ${LEXFIT_MAX_REQUEST_MB:-}
  LEXFIT_MAX_SEARCH_MB: ${LEXFIT_MAX_SEARCH_MB:-}
  LEXFIT_MAX_RUNS: ${LEXFIT_MAX_RUNS:-}
  LEXFIT_CACHE_MB: ${LEXFIT_CACHE_MB:-}
  LEXFIT_LEASE_SECONDS: ${LEXFIT_LEASE_SECONDS:-}
  LEXFIT_LOG_LEVEL: ${LEXFIT_LOG_LEVEL:-}
  LEXFIT_LOG_FORMAT: ${LEXFIT_LOG_FORMAT:-}

x-lexfit: &lexfit
  build: .
  init: true
  restart: unless-stopped
  environment: *cluster
  logging: { driver: local } # It rotates, which Docker's default does not.
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_healthy }

services:
  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: lexfit
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env to a long random secret}
    volumes: ["postgres:/var/lib/postgresql/data"]
    shm_size: 256mb
    healthcheck:
      # Over TCP, since the server that sets up a new volume listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, lexfit]
      interval: 5s
      retries: 12

  redis:
    image: redis:7
    restart: unless-stopped
    # It only wakes workers, so it keeps nothing.
    command: [redis-server, --save, "", --appendonly, "no"]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
      retries: 12

  migrate:
    <<: *lexfit
    command: [lexfit, migrate]
    restart: on-failure
    depends_on:
      postgres: { condition: service_healthy }

  api:
    <<: *lexfit
    command: [lexfit, serve, --host, 0.0.0.0, --port, "8000"]
    environment:
      <<: *cluster
      LEXFIT_API_KEY: ${LEXFIT_API_KEY:?set it in .env to a long random secret}
    ports: ["${LEXFIT_PUBLISH:-127.0.0.1:8000}:8000"]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen("http://127.0.0.1:8000/healthz")
      interval: 10s
      timeout: 10s
      start_period: 60s

  worker:
    <<: *lexfit
    command: [lexfit, worker, --concurrency, "1"]
    stop_grace_period: 1m
    healthcheck:
      test: [CMD, lexfit, worker, --check]
      interval: 30s
      timeout: 20s
      start_period: 5m

volumes:
  postgres:
