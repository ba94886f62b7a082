# Untested: this file has not been run. See "Docker" in docs/deploying.md.

services:
  midcall:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    init: true
    restart: unless-stopped
    # Time for a running write to finish.
    stop_grace_period: 75s
    # For this host's nginx only.
    ports:
      - 127.0.0.1:8000:8000
    # On a local disk, and owned by uid 1000.
    volumes:
      - ${DEPLOYMENT:?set DEPLOYMENT to the deployment's folder}:/deployment
