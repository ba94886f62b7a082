# Untested: this file has not been built. Build it from the top of the checkout.
# Not Alpine, for which pycurl has no wheel.
FROM python:3.13-slim

RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates redis-server \
    && rm -rf /var/lib/apt/lists/*
RUN --mount=target=/source \
    pip install --no-cache-dir --constraint /source/requirements.txt /source

# The folder that `midcall init` makes is mounted here: tools, settings, secrets and database.
RUN useradd --uid 1000 midcall
USER midcall
WORKDIR /deployment

EXPOSE 8000
ENTRYPOINT ["midcall"]
CMD ["serve", "--host=0.0.0.0", "--port=8000"]
