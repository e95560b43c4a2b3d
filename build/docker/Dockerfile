# The headless server. From the top of the checkout:
#   docker build -f build/docker/Dockerfile -t ai-memory-desktop .
ARG BASE=python:3.12-slim

FROM ${BASE} AS build
WORKDIR /source
COPY pyproject.toml ./
COPY build/docker/requirements.py build/docker/
RUN python3 -m venv /opt/ai-memory \
    && python3 build/docker/requirements.py >requirements.txt \
    && /opt/ai-memory/bin/pip install --no-cache-dir --requirement requirements.txt
COPY . .
RUN /opt/ai-memory/bin/pip install --no-cache-dir --no-deps .

FROM ${BASE}
# A pinned version would vanish from Debian with its next security update.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home ai-memory \
    && install -d -o ai-memory -g ai-memory -m 700 /data
COPY --from=build /opt/ai-memory /opt/ai-memory
# With no AI_MEMORY_AUTH_TOKEN, the first start makes a token and keeps it in /data.
ENV PATH=/opt/ai-memory/bin:$PATH \
    AI_MEMORY_DATA_DIR=/data \
    AI_MEMORY_BIND=0.0.0.0:49374 \
    AI_MEMORY_ALLOWED_HOSTS=host.docker.internal,ai-memory \
    AI_MEMORY_NO_AUTOSTART=1
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 49374
HEALTHCHECK --start-period=30s CMD ["python3", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:49374/healthz')"]
ENTRYPOINT ["ai-memory"]
CMD ["serve"]
