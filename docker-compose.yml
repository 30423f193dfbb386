# Put FRAMEGATE_ADMIN_TOKEN=... and POSTGRES_PASSWORD=... in .env, and run `docker compose up --detach`.
# Only starting needs them: without a password PostgreSQL refuses to start.
services:
  database:
    image: postgres:15
    restart: unless-stopped
    shm_size: 256m
    environment:
      POSTGRES_USER: framegate
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=framegate]
      interval: 5s
      retries: 12

  collector:
    build: { context: ., dockerfile: collector/deploy/Dockerfile }
    restart: unless-stopped
    stop_grace_period: 15s
    depends_on:
      database: { condition: service_healthy }
    environment:
      DATABASE_URL: postgresql://framegate@database/framegate
      PGPASSWORD: ${POSTGRES_PASSWORD:-}
      FRAMEGATE_ADMIN_TOKEN: ${FRAMEGATE_ADMIN_TOKEN:-}
    ports:
      - ${FRAMEGATE_LISTEN:-127.0.0.1:8080}:8080
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8080/readyz"]
      interval: 10s

volumes:
  database:
