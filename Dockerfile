FROM python:3.11-slim AS build
RUN pip install --no-cache-dir 'uv>=0.13,<0.14'
WORKDIR /source
COPY pyproject.toml uv.lock README.md workflow.yaml manifest.yml .env.example ./
COPY bot bot
# For example: --build-arg EXTRAS="--extra embedded --extra dbt"
ARG EXTRAS=""
RUN UV_PROJECT_ENVIRONMENT=/opt/thoth uv sync --frozen --no-dev --no-editable --compile-bytecode $EXTRAS

FROM python:3.11-slim
COPY --from=build /opt/thoth /opt/thoth
RUN useradd --system --uid 10001 --create-home --home-dir /data thoth
USER thoth
WORKDIR /data
VOLUME /data
ENV PATH=/opt/thoth/bin:$PATH THT_HOME=/data
EXPOSE 9090
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:9090/healthz', timeout=5)"]
ENTRYPOINT ["tht"]
CMD ["serve", "--status-port", "9090", "--host", "0.0.0.0"]
