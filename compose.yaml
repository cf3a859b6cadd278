# One machine, on SQLite. Put a proxy that ends TLS in front of it. See docs/operating/operations.md.
services:
  closeout:
    build:
      context: .
      args:
        BASE: ${BASE:-python:3.13-slim}
    env_file: closeout.env # Any CLOSEOUT_* settings, one NAME=value a line.
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - data:/data
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    init: true
    restart: unless-stopped
    stop_grace_period: 90s
    healthcheck:
      test: [CMD, python3, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/readyz', timeout=4)"]
      interval: 30s
      timeout: 5s

volumes:
  data:
